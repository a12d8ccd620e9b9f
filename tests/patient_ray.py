"""Ray nodes that start on a busy machine. As a script, it is the `gistfit` command with them.

A node dies unless its agents report their ports within 15 seconds, and no setting gives them more.
"""

import os
import socket
import sys
from contextlib import contextmanager
from unittest import mock

from gistfit.cli.main import main


@contextmanager
def patience():
    from ray import _raylet
    from ray._private.node import Node

    def start_with_known_ports(node, start=Node.start_ray_processes):
        for name in ("metrics_agent_port", "metrics_export_port", "dashboard_agent_listen_port"):
            _raylet.persist_port(node.get_session_dir_path(), node._node_id, name, -1)  # Unused.
        with socket.create_server(("127.0.0.1", 0)) as probe:
            node._ray_params.runtime_env_agent_port = probe.getsockname()[1]
        start(node)

    with (
        mock.patch.object(Node, "start_ray_processes", start_with_known_ports),
        mock.patch.dict(os.environ, RAY_worker_niceness="0"),  # At 15, any other work starves them.
    ):
        yield


if __name__ == "__main__":
    with patience():
        sys.exit(main())
