import json

from click.testing import CliRunner

from kairo.cli import main


def run(*arguments, code=0):
    result = CliRunner().invoke(main, ["support", "--user", "alex", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def test_a_case_from_opening_to_deletion(tmp_path):
    assert "No cases" in run()
    case = run("open", "My internet is down, error 651.", "--json")
    assert case["details"] == [{"label": "Error", "value": "651"}]
    assert "failed   Restart the router" in run("mark", case["id"], "failed")
    run("tried", case["id"], "swapped the cable")
    assert "forget your network" in run("next", case["id"])
    assert "Needs a person" in run("escalate", case["id"])
    assert [found["id"] for found in run("list", "--status", "escalated", "--json")] == [case["id"]]

    edited = tmp_path / "hand-off.txt"
    edited.write_text(run("handoff", case["id"]) + "Ring after five.\n", encoding="utf-16")
    run("handoff", case["id"], "--edit", str(edited))
    assert run("handoff", case["id"], "--json")["handoff"].endswith("Ring after five.")

    assert "mood: angry" in run("edit", case["id"], "--mood", "angry")
    assert "Resolution: New line" in run("resolve", case["id"], "New line")
    assert run("reopen", case["id"], "--json")["reopened"] == 1
    run("delete", case["id"])
    assert run("show", case["id"], code=1) == f"There is no case '{case['id']}'.\n"
