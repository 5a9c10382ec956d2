"""What all alphabets share. Each model's own characters are in its bundle."""

# Class 0 of every model means "no character here"; class n is alphabet[n - 1].
BLANK = 0
# A model that has this in its alphabet gives it for print it cannot name: foreign, cut or upside down.
UNKNOWN = "\ufffd"
# Any currency sign that has no class of its own.
OTHER_CURRENCY = "¤"
# Characters that, in some faces, are a character upside down too. Print of these alone does not show its way up.
SAME_UPSIDE_DOWN = frozenset("0O689SNZHIXxzsonudpbq1l -/:=+*#%$()[]<>|\\")
