from tests.faults.run import run_fault_test


def test_short_fault_run_loses_and_repeats_nothing(tmp_path):
    report = run_fault_test(tmp_path, events=70, seed=1)
    assert (report.lost, report.repeated) == ([], [])
    assert report.effects >= 70
    assert {"worker", "receiver", "redis"} <= set(report.kills)
    assert report.failed_deliveries > 0
    assert sum(report.api_faults.values()) > 0
