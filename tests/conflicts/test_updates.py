def test_a_move_settles_itself(alex):
    alex.memory.retain("I live in Ghent.")
    alex.memory.retain("I moved to Porto.")
    [conflict] = alex.conflicts.all()
    assert (conflict.status, conflict.older.status, conflict.newer.status) == (
        "settled",
        "superseded",
        "active",
    )
