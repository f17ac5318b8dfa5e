from beltwise.report.frames import walk_along


def rolls(*frames):
    return [
        {"conveyor_id": "CV1", "frame": str(number), "idler_id": f"{number}{side}", "state": state}
        for number, states in enumerate(frames, start=1)
        for side, state in zip("LCR", states.split(), strict=False)
    ]


def test_a_frame_takes_its_worst_roll_and_quiet_runs_fold_up():
    walk = walk_along(rolls(*["normal normal"] * 5, "watch alarm", "normal silent", *["watch"] * 4))
    assert [(s.state, s.first, s.last) for s in walk.stretches] == [
        ("normal", "1", "5"),
        ("alarm", "6", "6"),
        ("silent", "7", "7"),
        *[("watch", str(frame), str(frame)) for frame in range(8, 12)],
    ]
    assert walk.stretches[1].idler_id == "6C"
    assert walk.counts == [("alarm", 1), ("watch", 5), ("silent", 1), ("normal", 11)]
