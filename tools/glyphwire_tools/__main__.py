import sys

from glyphwire_tools.cli import main

sys.exit(main())
