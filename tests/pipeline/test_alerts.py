"""JSON and logfmt are read as fields, and a stream is answered line by line."""

import json
import signal
import socket
import subprocess
import sys

import pytest
from batches import started
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import FERRY

import gistfit


def alert(name, status, summary, **labels):
    return {
        "status": status,
        "labels": {"alertname": name, **labels},
        "annotations": {"summary": summary, "runbook_url": "https://wiki.example/runbook"},
        "startsAt": "2031-01-02T10:00:00Z",
        "fingerprint": "c4f1a2b39d8e7f60",
    }


DISK = alert("DiskFull", "firing", "Disk is 97% full", severity="critical", instance="db-2")
OLD = alert("DiskFull", "resolved", "Disk is 91% full", severity="critical", instance="db-1")
CLOUDWATCH = {
    "AlarmName": "orders-cpu",
    "OldStateValue": "OK",
    "NewStateValue": "ALARM",
    "NewStateReason": "Threshold Crossed: 1 out of the last 1 datapoints [92.4 (02/01/31 10:00:00)]"
    " was greater than the threshold (80.0) (minimum 1 datapoint for OK -> ALARM transition).",
    "Trigger": {
        "MetricName": "CPUUtilization",
        "Dimensions": [{"name": "InstanceId", "value": "i-7"}],
    },
}
ALARM = "ALARM: orders-cpu on i-7: CPUUtilization: 92.4 greater than threshold 80.0"
EXCEPTION = {"type": "OperationalError", "value": "could not connect", "stacktrace": {"frames": []}}
LOGFMT = (
    'time=2031-01-02T10:00:00Z level=error msg="failed to charge card" service=billing '
    'order_id=88213 err="deadline exceeded" trace_id=4bf92f3577b34da6a3ce929d0e0e4736 token=hunter2'
)
LOGGED = "error on billing: failed to charge card. deadline exceeded. order_id=88213"
PAYLOADS = [
    ({"status": "firing", "alerts": [DISK]}, "FIRING critical: DiskFull on db-2: Disk is 97% full"),
    (
        {"status": "firing", "alerts": [OLD, DISK]},
        "FIRING critical: DiskFull on db-2: Disk is 97% full. +1 resolved: db-1 (Disk is 91% full)",
    ),
    ({"alerts": [OLD]}, "RESOLVED critical: DiskFull on db-1: Disk is 91% full"),
    (
        {"state": "alerting", "alerts": [DISK | {"values": {"B": 97.123456, "C": 1}}]},
        "FIRING critical: DiskFull on db-2: Disk is 97% full. value=~97.12",
    ),
    (CLOUDWATCH, ALARM),
    ({"Records": [{"Sns": {"Message": json.dumps(CLOUDWATCH)}}]}, ALARM),
    (
        {"level": "fatal", "server_name": "worker-7", "exception": {"values": [EXCEPTION]}},
        "fatal on worker-7: OperationalError: could not connect",
    ),
    (LOGFMT, LOGGED),
    (
        '2031-01-02T10:00:00.905Z at=error code=H10 desc="App crashed" host=shop.example '
        "request_id=8c1f42d0-77ae-4bf9-a3ce-929d0e0e4736 trace_id=4bf92f3577b34da6a3ce929d0e0e4736",
        "error on shop.example: App crashed. code=H10",
    ),
    (
        {
            "alerts": [
                alert("Lag", "firing", "") | {"valueString": "[ var='B' labels={a=b} value=42 ]"}
            ]
        },
        "FIRING: Lag: value=42",
    ),
    (
        {"level": "error", "msg": "No route", "cache": {"status": "ok"}, "url": FERRY},
        "error: No route. cache.status=ok",
    ),
    (
        {"alerts": [alert("ProbeFailed", "firing", "No answer", instance="https://shop.example")]},
        "FIRING: ProbeFailed on https://shop.example: No answer",
    ),
    ([{"level": "error", "msg": "No route"}] * 1002, "error: No route. +999 error, +2 more"),
]


def as_text(payload):
    return payload if isinstance(payload, str) else json.dumps(payload, indent=2)


@pytest.mark.parametrize(("payload", "line"), PAYLOADS)
def test_a_payload_gives_a_line_for_the_person_on_call(payload, line):
    result = gistfit.summarize(as_text(payload), destination="sms")
    assert (result.text, result.how, result.warnings) == (line, "rewritten", ())
    assert all(as_text(payload)[slice(*span)].lower() in line.lower() for span in result.spans)


@pytest.mark.parametrize("limit", range(10, 100, 6))
def test_the_state_is_the_last_thing_to_go(limit):
    assert gistfit.summarize(as_text({"alerts": [OLD]}), limit).text.startswith("RESOLVED")


def test_a_kernel_line_keeps_its_host_and_loses_its_clocks():
    said = "EXT4-fs error on sda1: unable to read the inode bitmap"
    text = gistfit.summarize(f"Jan  2 10:00:00 db-2 kernel: [5120.042] {said}", 75).text
    assert text == f"kernel db-2: {said}"


def test_a_push_has_the_state_in_its_title():
    result = gistfit.summarize(as_text({"alerts": [DISK]}), destination="push")
    assert (result.title, result.body) == ("FIRING critical: DiskFull", "db-2: Disk is 97% full")


def test_a_kept_phrase_stays_and_a_payload_that_fits_is_identical():
    assert (
        "4bf92f3577b34da6a3ce929d0e0e4736"
        in gistfit.summarize(LOGFMT, 120, keep="4bf92f3577b34da6a3ce929d0e0e4736").text
    )
    assert gistfit.summarize(LOGFMT, 400).text == LOGFMT


keys = st.sampled_from("alerts status level msg host name value tags values error x.y 日".split())
leaves = st.none() | st.booleans() | st.floats() | st.sampled_from(["firing", "error", FERRY, " "])
payloads = st.recursive(
    leaves | st.text(max_size=20),
    lambda each: st.lists(each) | st.dictionaries(keys | st.just(""), each),
)


@settings(max_examples=200)
@given(st.dictionaries(keys, payloads), st.integers(1, 160), st.sampled_from([None, "push", "x"]))
def test_any_json_fits(payload, limit, destination):
    result = gistfit.summarize(json.dumps(payload), limit, destination=destination)
    assert gistfit.count(result.text, limit, destination=destination).fits


def test_each_line_is_answered_before_the_next_is_sent():
    line = [sys.executable, "-m", "gistfit", "--max", "80", "--each-line"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    asked = [(LOGFMT.encode(), LOGGED), (b"", ""), (b"caf\xe9", ""), (b"It fits.\r", "It fits.")]
    with subprocess.Popen(line, **pipes) as process:
        for sent, answer in asked:
            process.stdin.write(sent + b"\n")
            process.stdin.flush()
            assert process.stdout.readline().decode() == answer + "\n"
        output, errors = process.communicate()
    assert (process.returncode, output) == (1, b"")
    assert errors.startswith(b"gistfit: line 3: error: the line is in another encoding")


def test_ctrl_c_ends_a_stream_that_is_still_open():
    line = [sys.executable, "-m", "gistfit", "--max", "80", "--each-line"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line, **pipes, text=True) as process:
        print("It fits.", file=process.stdin, flush=True)
        assert process.stdout.readline() == "It fits.\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, "gistfit: interrupted\n")


def test_an_endpoint_gets_one_line_at_a_time_and_ctrl_c_does_not_wait_for_it():
    pytest.importorskip("openai")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        flags = ("--engine", "llm", "--base-url", url, "--model", "big", "--timeout", 600)
        with started("--max", 60, "--each-line", "-t", FERRY, "-t", FERRY, *flags) as process:
            with silent.accept()[0] as asking:
                asking.recv(1)
                process.send_signal(signal.SIGINT)
                assert (process.wait(30), process.stderr.read()) == (130, "gistfit: interrupted\n")
            silent.setblocking(False)
            with pytest.raises(BlockingIOError):
                silent.accept()


def test_lines_keep_their_order_and_come_before_a_later_files_error(command, tmp_path):
    lines = [FERRY if number % 5 == 0 else f"Line {number}." for number in range(50)]
    (path := tmp_path / "log").write_text("\n".join(lines))
    status, output, errors = command("--max", 60, "--each-line", path, tmp_path / "missing")
    assert output.splitlines() == [gistfit.summarize(line, 60).text for line in lines]
    assert (status, "missing: No such file" in errors) == (2, True)


def test_a_stream_of_damaged_utf_16_says_so(command, tmp_path):
    (path := tmp_path / "log").write_bytes("One.\n\ud800Two.\n".encode("utf-16", "surrogatepass"))
    status, _, errors = command("--max", 60, "--each-line", path)
    assert (status, "log is not UTF-16" in errors) == (2, True)


def test_each_line_has_one_answer_in_any_form(command, tmp_path):
    path = tmp_path / "log"
    path.write_bytes(f"{LOGFMT}\n\n".encode() + b"\xff")
    _, output, _ = command("--for", "push", "--each-line", path)
    assert output.startswith("error on billing\tfailed to charge")
    assert output.count("\n") == 3
    _, output, _ = command("--max", 80, "--each-line", "--json", path)
    answers = [json.loads(each) for each in output.splitlines()]
    assert [each.get("how") for each in answers] == ["rewritten", "empty", None]


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ({"dry_run": True}, "dry_run=true"),
        ({"test": True}, "test=true"),
        ({"success": False}, "success=false"),
        ({"state": "cancelled"}, "CANCELLED"),
        ({"status": "suppressed"}, "SUPPRESSED"),
    ],
)
def test_a_field_that_changes_the_meaning_comes_first(field, said):
    record = {"message": "Deleted 4,200 accounts from the main database", "service": "cleanup"}
    for limit in (30, 50, 70):
        assert gistfit.summarize(json.dumps(record | field), limit).text.startswith(said)
