from glyphwire_tools.counter.acts import Act
from glyphwire_tools.counter.goods import sheet
from glyphwire_tools.counter.moves import set_down
from glyphwire_tools.counter.simulation import FAULTS, Simulation, marked
from glyphwire_tools.counter.stage import Good


def test_a_seeded_cut_sends_each_item_once_and_nothing_else():
    score = Simulation().run(100)
    total = score.total
    assert not any(total[fault] for fault in FAULTS), score.notes
    assert total["sent"] >= 0.97 * total["legible"] > 80, score.notes


def test_a_replay_gives_the_same_result():
    first, second = (Simulation().run(1, first_seed=7) for _ in range(2))
    assert (first.outcomes, first.delays, first.frames_read) == (second.outcomes, second.delays, second.frames_read)


def test_each_fault_is_counted():
    tea, rye = (Good(sheet([value]), value) for value in ("1.20", "3.40"))
    act = Act([tea, rye], set_down(tea) + set_down(rye))
    faults = {
        "wrong": [(8, "1.20"), (9, "3.40")],  # before it had come
        "twice": [(8, "1.20"), (12, "1.20")],
        "out of order": [(25, "3.40"), (26, "1.20")],
        None: [(8, "1.20"), (25, "3.40")],
    }
    for expected, messages in faults.items():
        assert [fault for fault in FAULTS if marked(act, messages)[fault]] == [expected] * bool(expected)
