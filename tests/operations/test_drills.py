import pytest

from support.drills import fault_drill, leak_drill, takeover_drill
from support.postgresql import running_cluster
from support.processes import installed


def test_killed_servers_and_templates_lose_and_double_nothing_on_sqlite(installation):
    fault_drill(installation, None, submissions=100, rounds=1)


@pytest.mark.usefixtures("postgresql")
def test_killed_workers_and_a_crashed_postgresql_lose_and_double_nothing(tmp_path):
    with running_cluster() as cluster, installed(tmp_path, cluster.url(cluster.create())) as site:
        fault_drill(site, cluster, submissions=150, rounds=1)


@pytest.mark.postgresql_only
def test_a_dead_workers_job_is_done_by_another(installation):
    takeover_drill(installation)


def test_consecutive_runs_leak_no_memory_descriptors_or_processes(installation):
    leak_drill(installation, runs=150, warm_up=30)
