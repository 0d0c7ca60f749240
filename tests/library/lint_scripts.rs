//! Faults in scripts, in the many styles in which people write the same thing.

use crate::configured::*;
use crate::support::Home;

/// The codes of the errors and warnings for a guard of Bash, leaving out programs that this machine lacks.
fn codes(name: &str, script: &str) -> String {
    let interpreter = match name.rsplit('.').next().unwrap() {
        "py" => "python3",
        "sh" => "bash",
        "ts" => "bun",
        _ => "node",
    };
    codes_for(&format!("{interpreter} \"$CLAUDE_PROJECT_DIR\"/{name}"), name, script)
}

fn codes_for(line: &str, name: &str, script: &str) -> String {
    let home = Home::trusted();
    home.write(name, script);
    home.write_json(PROJECT, hook("PreToolUse", "Bash", command(line)));
    home.complaints().iter().map(|finding| finding.code()).filter(|code| *code != "CCH016").collect()
}

/// Each script is broken with `wrong` in place of its `FIELD`, and healthy with `right`.
fn assert_field_is_followed(name: &str, wrong: &str, right: &str, scripts: &[&str]) {
    for script in scripts {
        assert_eq!(codes(name, &script.replace("FIELD", wrong)), "CCH035", "{script}");
        if name != "hook.sh" {
            assert_eq!(codes(name, &script.replace("FIELD", wrong).replace('\n', "\r\n")), "CCH035", "{script}");
        }
        assert_eq!(codes(name, &script.replace("FIELD", right)), "", "{script}");
    }
}

#[test]
fn the_event_is_followed_through_python() {
    let scripts = [
        "raw = sys.stdin.read()\ndata = json.loads(raw)\ncheck(data.get('FIELD', ''))\n",
        "data: dict[str, Any] = json.load(sys.stdin)\ncheck(data['FIELD'])\n",
        "try:\n    data = json.load(sys.stdin)\nexcept ValueError:\n    data = {}\ncheck(data.get('FIELD'))\n",
        "data = json.loads(sys.stdin.read().strip() or '{}')\ncheck(data.get('FIELD'))\n",
        "raw = sys.stdin.buffer.read().decode()\ndata = json.loads(raw) if raw else {}\ncheck(data.get('FIELD'))\n",
        "check(json.load(sys.stdin).get(\n    'FIELD',\n    '',\n))\n",
        "def load():\n\ttry:\n\t\treturn json.load(sys.stdin)\n\texcept OSError:\n\t\treturn None\n\nlog(f\"{load()['FIELD']}\")\n",
        "class Guard:\n    def judge(self, rules, call):\n        return call.get('FIELD')\n\nGuard().judge([], json.load(sys.stdin))\n",
        "def rules():\n    data = json.load(open('r'))\n    return data\n\ndef main():\n    data = json.load(sys.stdin)\n    check(data['FIELD'])\n",
        "\u{feff}data = json.loads(input())\nif (found := data.get('FIELD')):\n    check(found)\n",
    ];
    assert_field_is_followed("hook.py", "command", "cwd", &scripts);
    let aliased = ["args = json.load(sys.stdin).get('tool_input') or {}\ncheck(args.get('FIELD'))\n"];
    assert_field_is_followed("hook.py", "cmd", "command", &aliased);
    assert_field_is_followed("hook.py", "file_path", "command", &aliased);
}

#[test]
fn the_event_is_followed_through_javascript() {
    let scripts = [
        "const data = JSON.parse(fs.readFileSync('/dev/stdin', 'utf8'))\nrun(`lint ${data.FIELD}`)\n",
        "const raw = require('fs').readFileSync(process.stdin.fd).toString();\nconst d = JSON.parse(raw || '{}');\ncheck(d?.FIELD);\n",
        "const { FIELD, session_id } = JSON.parse(readFileSync(0, 'utf8'));\n",
        "let raw = '';\nprocess.stdin\n  .on('data', (chunk) => (raw += chunk))\n  .on('end', () => {\n    check(JSON.parse(raw)['FIELD']);\n  });\n",
        "process.stdin.on('data', function (text) {\n  var call = JSON.parse(text.toString());\n  check(call.FIELD);\n});\n",
        "const chunks = [];\nfor await (const chunk of process.stdin) chunks.push(chunk);\nconst call = JSON.parse(Buffer.concat(chunks).toString());\ncheck(call.FIELD);\n",
        "function read() {\n  return new Promise((resolve) => {\n    let all = '';\n    process.stdin.on('data', c => { all += c });\n    process.stdin.on('end', () => resolve(all));\n  });\n}\nread().then((text) => check(JSON.parse(text).FIELD));\n",
        "let call;\ntry {\n  call = JSON.parse(await Bun.stdin.text());\n} catch {\n  call = {};\n}\nif (/\\)\"/.test(call.FIELD)) warn();\n",
        "const judge = async ({ FIELD }) => check(FIELD);\nawait judge(await Bun.stdin.json());\n",
        "async function load(): Promise<Call> {\n  return JSON.parse(await text(process.stdin)) as Call;\n}\nconst call: Call = await load();\ncheck(call.FIELD);\n",
    ];
    assert_field_is_followed("hook.ts", "command", "cwd", &scripts);
    let nested = ["const { tool_input: { FIELD } = {} } = JSON.parse(readFileSync(0));\n"];
    assert_field_is_followed("hook.ts", "cmd", "command", &nested);
}

#[test]
fn the_event_is_followed_through_the_shell() {
    let scripts = [
        "call=`cat`\necho \"$call\" | jq -r .FIELD\n",
        "call=\"$(cat -)\"\njq -r '.FIELD // .other // empty' <<< \"$call\"\n",
        "call=$(cat /dev/stdin 2>/dev/null || true)\nprintf %s \"$call\" | jq -r '.FIELD | length'\n",
        "call=$(</dev/stdin)\necho \"$call\" | jq -r .FIELD\n",
        "IFS= read -r call\necho \"$call\" | jq -r .FIELD\n",
        "line=$(cat | jq -r .FIELD)\n",
        "call=$(cat)\nline=$(echo \"$call\" | python3 -c \"import json, sys; print(json.load(sys.stdin).get('FIELD'))\")\n",
    ];
    assert_field_is_followed("hook.sh", "command", "cwd", &scripts);
}

#[test]
fn other_data_is_not_taken_for_the_event() {
    for (name, script) in [
        ("hook.py", "call = json.load(sys.stdin)\nrules = json.load(open('rules.json'))\ncheck(rules['command'])\n"),
        ("hook.py", "call = json.load(sys.stdin)\ncall = convert(call)\ncheck(call['command'])\n"),
        ("hook.py", "call = json.load(sys.stdin)\nfor call in rules:\n    check(call['command'])\n"),
        ("hook.py", "call = json.load(sys.stdin)\nnames = map(lambda call: call['command'], rules)\n"),
        ("hook.py", "call = json.load(sys.stdin)\ndef name(call):\n    return call['command']\nname(rule)\n"),
        ("hook.py", "call = json.load(sys.stdin)\ncall['command'] = 'logged'\n"),
        ("hook.py", "out = run(['filter'], input=sys.stdin.read()).stdout\ncheck(json.loads(out)['command'])\n"),
        ("hook.js", "const call = JSON.parse(readFileSync(0));\nrules.forEach(call => check(call.command));\n"),
        ("hook.js", "child.stdout.on('data', (text) => check(JSON.parse(text).command));\nprocess.stdin.resume();\n"),
        ("hook.js", "const { tool_input } = JSON.parse(readFileSync(0));\nconst { command } = tool_input;\n"),
        ("hook.py", "def load():\n    return json.load(sys.stdin)\n\nlog(load())\ncheck(tomllib.load(f)['command'])\n"),
        ("hook.ts", "const call = JSON.parse(readFileSync(0));\nconst name = (call: Rule): string => call.command;\n"),
        (
            "hook.ts",
            "const call = JSON.parse(readFileSync(0));\nclass A { name(call: Rule): Map<A, B> { return call.command } }\n",
        ),
        ("hook.sh", "call=$(cat | convert)\necho \"$call\" | jq -r .command\n"),
        ("hook.sh", "read -r call < last.json\necho \"$call\" | jq -r .command\n"),
        ("hook.sh", "cat tasks.json | python3 -c \"import json, sys; print(json.load(sys.stdin)['command'])\"\n"),
    ] {
        assert_eq!(codes(name, script), "", "{script}");
    }
    let script = "check(json.load(sys.stdin)['command'])";
    assert_eq!(codes_for("jq .tool_input | python3 \"$CLAUDE_PROJECT_DIR\"/hook.py", "hook.py", script), "");
    assert_eq!(codes_for(&format!("jq .tool_input | python3 -c \"{script}\""), "unused", ""), "");
    assert_eq!(codes_for(&format!("python3 -c \"{script}\" | cat"), "unused", ""), "CCH035");
}

#[test]
fn a_status_is_found_behind_constants_and_functions() {
    for (name, script) in [
        (
            "hook.py",
            "EXIT_BLOCK = STATUS\nif bad():\n    print('Blocked', file=sys.stderr)\n    sys.exit(EXIT_BLOCK)\n",
        ),
        ("hook.py", "sys.exit(0 if is_safe() else STATUS)\n"),
        (
            "hook.py",
            "def stop(why, status):\n    print(why, file=sys.stderr)\n    exit(status)\n\nstop('Blocked', STATUS)\n",
        ),
        ("hook.py", "def run():\n    if bad():\n        return STATUS\n    return 0\n\nraise SystemExit(run())\n"),
        ("hook.js", "process.exitCode = isSafe() ? 0 : STATUS;\n"),
        (
            "hook.js",
            "async function main() {\n  return bad() ? STATUS : 0;\n}\nmain().then(code => process.exit(code));\n",
        ),
        (
            "hook.py",
            "def run():\n    if odd():\n        return 1\n    why = \'\'\'\nNo.\n\'\'\'.strip()\n    return STATUS\n\nexit(run())\n",
        ),
        ("hook.sh", "NO_CODE=0\nCODE='STATUS'\nif grep -q rm; then echo Blocked >&2; exit $CODE; fi\n"),
        ("hook.sh", "readonly BLOCK=STATUS\nif grep -q rm; then\n  echo Blocked >&2\n  exit \"$BLOCK\"\nfi\n"),
    ] {
        assert_eq!(codes(name, &script.replace("STATUS", "1")), "CCH027", "{script}");
        assert_eq!(codes(name, &script.replace("STATUS", "2")), "", "{script}");
    }
    for (name, script) in [
        ("hook.js", "process.exit(spawnSync('guard').status ?? 1);\n"),
        (
            "hook.js",
            "function main() {\n  names.sort((a, b) => { return 1 });\n  return 0;\n}\nprocess.exit(main());\n",
        ),
        ("hook.js", "result.exitCode = 1;\n"),
        ("hook.js", "function f() { do { return\n if (x) y } while (z) }\nprocess.exit(f());\n"),
        ("hook.py", "hint = 'Blocked: call sys.exit(1)'\n"),
        ("hook.sh", "status=1\nguard\nstatus=$?\nexit $status\n"),
    ] {
        assert_eq!(codes(name, script), "", "{script}");
    }
}

#[test]
fn an_uncaught_exception_blocks_nothing() {
    for (name, script, expected) in [
        ("hook.py", "if bad():\n    raise ValueError(f'Blocked: {why}')\n", "CCH027"),
        ("hook.js", "try { load() } catch { }\nif (bad()) throw new Error('Not allowed here');\n", "CCH027"),
        ("hook.py", "if bad():\n    raise ValueError('No rules were found')\n", ""),
        ("hook.py", "try:\n    raise Stop('Blocked')\nexcept Stop as stop:\n    deny(stop)\n", ""),
        ("hook.js", "try { check() } catch (e) { deny(e) }\nfunction check() { throw new Error('Blocked') }\n", ""),
        ("hook.js", "async function main() { throw new Error('Blocked') }\nmain().catch(deny);\n", ""),
    ] {
        assert_eq!(codes(name, script), expected, "{script}");
    }
}

#[test]
fn an_answer_is_found_behind_functions() {
    for (name, script) in [
        (
            "hook.py",
            "def refusal(why):\n    return {'decision': 'WORD', 'reason': why}\n\nprint(json.dumps(refusal('No')))\n",
        ),
        ("hook.py", "def send(answer):\n    json.dump(answer, sys.stdout)\n\nsend({'decision': 'WORD'})\n"),
        (
            "hook.py",
            "answer = {\n    'decision': 'WORD',\n}\nprint(\n    json.dumps(answer, indent=2),\n    flush=True,\n)\n",
        ),
        (
            "hook.js",
            "const send = (it) => process.stdout.write(JSON.stringify(it) + '\\n');\nsend({ decision: 'WORD' });\n",
        ),
    ] {
        assert_eq!(codes(name, &script.replace("WORD", "deny")), "CCH028", "{script}");
        assert_eq!(codes(name, &script.replace("WORD", "block")), "", "{script}");
    }
    for (name, script, expected) in [
        ("hook.py", "print({'decision': 'block', 'reason': 'No'})\n", "CCH028"),
        ("hook.js", "console.log({ decision: 'block', reason: 'No' });\n", "CCH028"),
        ("hook.py", "print('Checking')\nif bad():\n    print(json.dumps({'decision': 'block'}))\n", "CCH028"),
        ("hook.py", "if loud: print('Checking')\nprint(json.dumps({'decision': 'block'}))\n", ""),
        ("hook.js", "if (loud)\n  console.log('Checking')\nconsole.log(JSON.stringify({ decision: 'block' }))\n", ""),
        ("hook.py", "answer = {'decision': 'deny'}\nanswer['decision'] = 'block'\nprint(json.dumps(answer))\n", ""),
        ("hook.py", "print(json.dumps({'decision': 'deny'}), file=log)\n", ""),
        ("hook.py", "answer = {'decision': 'block'}\nanswer = json.dumps(answer)\nprint(answer)\n", ""),
        (
            "hook.js",
            "switch (x) {\ncase 1:\n  f();\n  console.log('Fine');\n  break;\ndefault:\n  g();\n  console.log(JSON.stringify({ decision: 'block' }));\n}\n",
            "",
        ),
    ] {
        assert_eq!(codes(name, script), expected, "{script}");
    }
}

#[test]
fn a_reason_on_stdout_is_found_beside_other_exits() {
    for (name, script, expected) in [
        (
            "hook.py",
            "if bad():\n    print(\n        'Ask first,'\n        ' please'\n    )\n    sys.exit(2)\n",
            "CCH038",
        ),
        (
            "hook.py",
            "if torn():\n    print('Bad usage', file=sys.stderr)\n    sys.exit(0)\nprint('Ask first')\nsys.exit(2)\n",
            "CCH038",
        ),
        ("hook.js", "if (bad()) { console.log('Ask first'); process.exit(2) }\n", "CCH038"),
        ("hook.sh", "if grep -q rm; then\n  cat <<END\nAsk first\nEND\n  exit 2\nfi\n", "CCH038"),
        ("hook.py", "print('Ask first', file=sys.stderr)\nprint('Done')\nsys.exit(2)\n", ""),
        ("hook.py", "if bad():\n    print('Ask first', file=errors)\n    sys.exit(2)\n", ""),
        ("hook.sh", "exec 1>&2\nif grep -q rm; then echo 'Ask first'; exit 2; fi\n", ""),
    ] {
        assert_eq!(codes(name, script), expected, "{script}");
    }
}

#[test]
fn stdin_is_there_once() {
    for (name, script, expected) in [
        (
            "hook.py",
            "log(sys.stdin.read())\ntry:\n    call = json.load(sys.stdin)\nexcept ValueError:\n    pass\n",
            "CCH034",
        ),
        ("hook.py", "log(open(0).read())\ncall = json.load(sys.stdin)\n", "CCH034"),
        ("hook.js", "log(fs.readFileSync(0));\nconst call = JSON.parse(fs.readFileSync('/dev/stdin'));\n", "CCH034"),
        ("hook.sh", "python3 - <<'END'\nimport json, sys\ncall = json.load(sys.stdin)\nEND\n", "CCH034"),
        ("hook.py", "if is_json:\n    call = json.load(sys.stdin)\nelse:\n    call = sys.stdin.read()\n", ""),
        ("hook.py", "call = json.load(sys.stdin) if is_json else sys.stdin.read()\n", ""),
        ("hook.sh", "CALL=$(cat) python3 - <<'END'\nimport os\ncheck(os.environ['CALL'])\nEND\n", ""),
        ("hook.sh", "python3 /dev/fd/3 3<<'END'\nimport json, sys\ncall = json.load(sys.stdin)\nEND\n", ""),
    ] {
        assert_eq!(codes(name, script), expected, "{script}");
    }
}

#[test]
fn a_script_must_be_the_kind_of_module_that_node_loads() {
    for (name, script, expected) in [
        ("hook.mjs", "const rules = join(__dirname, 'rules');\n", "CCH037"),
        ("hook.cjs", "import fs from 'fs';\n", "CCH037"),
        ("hook.mjs", "const __dirname = dirname(fileURLToPath(import.meta.url));\nload(__dirname);\n", ""),
        ("hook.mjs", "import { __dirname } from './paths.mjs';\nload(__dirname);\n", ""),
        ("hook.mjs", "const here = typeof __dirname === 'string' ? __dirname : '.';\n", ""),
        ("hook.mjs", "const require = createRequire(import.meta.url);\nrequire('fs');\n", ""),
        ("hook.cjs", "import('./guard.mjs').then(run);\n", ""),
        ("hook.js", "import fs from 'fs';\n", ""),
    ] {
        assert_eq!(codes(name, script), expected, "{script}");
    }
}

#[test]
fn torn_or_endless_code_gets_no_finding() {
    let pieces =
        ["(", "{", ")", "`${", "f'{", "'", "é'é", "def f(a): ", "a => ", "function ", "x = ", "for x, ", "if x:\n "];
    for (piece, name) in pieces.into_iter().flat_map(|piece| [(piece, "hook.py"), (piece, "hook.js")]) {
        for count in [1, 2, 400, 10_000] {
            assert_eq!(codes(name, &piece.repeat(count)), "", "{count} times {piece} in {name}");
        }
    }
}

#[test]
fn a_long_script_is_read_to_its_end() {
    let refusal = "console.error('Blocked'); process.exit(1);\n";
    let list = format!("const words = [{}];\n", "'word', ".repeat(5000));
    let functions = "a=>a.b;".repeat(10_000) + "\n" + &"exit(a);".repeat(200);
    for start in [list, functions] {
        assert_eq!(codes("hook.js", &(start + "\n" + refusal)), "CCH027");
    }
}

#[test]
fn a_bare_except_catches_an_exit() {
    for script in [
        "try:\n    if bad():\n        sys.exit(2)\nCLAUSE\n    sys.exit(0)\n",
        "try:\n    if bad(): exit(2)\nexcept KeyError:\n    pass\nCLAUSE pass\n",
        "def main():\n    if bad():\n        sys.exit(2)\n\nif __name__ == '__main__':\n    try:\n        main()\n    CLAUSE\n        pass\n",
    ] {
        for (clause, expected) in
            [("except:", "CCH027"), ("except BaseException as e:", "CCH027"), ("except Exception:", "")]
        {
            assert_eq!(codes("hook.py", &script.replace("CLAUSE", clause)), expected, "{clause} in {script}");
        }
    }
    for script in [
        "try:\n    sys.exit(2)\nexcept SystemExit:\n    raise\nexcept:\n    pass\n",
        "try:\n    sys.exit(2)\nexcept:\n    sys.exit(2)\n",
        "try:\n    sys.exit(2)\nexcept:\n    sys.exit(BLOCK)\n",
        "try:\n    os._exit(2)\nexcept:\n    pass\n",
        "try:\n    load()\nexcept:\n    pass\nsys.exit(2)\n",
        "try:\n    load()\nexcept:\n    pass\nelse:\n    sys.exit(2)\n",
        "def main():\n    try:\n        return 2\n    except:\n        return 0\n\nsys.exit(main())\n",
        "def stop():\n    sys.exit(2)\n\ntry:\n    stop()\nexcept:\n    pass\nstop()\n",
    ] {
        assert_eq!(codes("hook.py", script), "", "{script}");
    }
}

#[test]
fn a_string_from_jq_keeps_its_quotes_unless_it_is_raw() {
    for test in [
        "[ \"$line\" = 'git push' ] && exit 2",
        "if [[ -n $line && \"${line}\" == \"git push\"* ]]; then exit 2; fi",
        "[[ $line =~ ^git ]] && exit 2",
        "case \"$line\" in\n  rm*) exit 2 ;;\nesac",
    ] {
        let script = |option| {
            format!("call=$(cat)\nline=\"$(echo \"$call\" | jq {option} '.tool_input.command // empty')\"\n{test}\n")
        };
        assert_eq!(codes("hook.sh", &script("")), "CCH039", "{test}");
        assert_eq!(codes("hook.sh", &script("-r")), "", "{test}");
    }
    for rest in [
        ")\n[[ $line == *rm* ]]",
        ")\n[ \"$line\" = null ]",
        ")\n[ \"$line\" = '\"rm\"' ]",
        ")\n[[ $line =~ ^.rm ]]",
        ")\nline=${line//\\\"/}\n[ \"$line\" = rm ]",
        " | tr -d '\"')\n[ \"$line\" = rm ]",
    ] {
        assert_eq!(codes("hook.sh", &format!("line=$(jq .tool_input.command{rest} && exit 2\n")), "", "{rest}");
    }
}

#[test]
fn a_tools_name_has_capitals() {
    for (name, script) in [
        ("hook.py", "call = json.load(sys.stdin)\nif call.get('tool_name') != 'NAME':\n    sys.exit(0)\n"),
        ("hook.js", "const { tool_name } = JSON.parse(readFileSync(0));\nif (tool_name === \"NAME\") check();\n"),
        ("hook.sh", "TOOL_NAME=$(jq -r .tool_name)\n[ \"$TOOL_NAME\" = \"NAME\" ] && exit 2\n"),
    ] {
        assert_eq!(codes(name, &script.replace("NAME'", "bash'").replace("\"NAME", "\"bash")), "CCH039", "{script}");
        assert_eq!(codes(name, &script.replace("NAME'", "Bash'").replace("\"NAME", "\"Bash")), "", "{script}");
    }
    for script in [
        "tool_name = json.load(sys.stdin)['tool_name'].lower()\ncheck(tool_name == 'bash')\n",
        "tool_name = json.load(sys.stdin)['tool_name']\ncheck(tool_name == 'bash' or tool_name == 'Bash')\n",
        "tool_name = first_word(line)\ncheck(tool_name == 'grep')\n",
    ] {
        assert_eq!(codes("hook.py", script), "", "{script}");
    }
}

#[test]
fn a_call_has_no_result_before_it_runs() {
    assert_eq!(codes("hook.sh", "jq -r .tool_response.stdout | grep -q KEY && exit 2\n"), "CCH035");
    let logger = "call = json.load(sys.stdin)\nlog(call.get('tool_input'), call.get('tool_response'))\n";
    assert_eq!(codes("hook.py", logger), "");
}

#[test]
fn a_script_needs_the_interpreter_of_its_language() {
    for (interpreter, name, script, expected) in [
        ("bash", "hook.py", "import sys\n", "CCH010"),
        ("python3", "hook", "#!/bin/bash\ncat\n", "CCH010"),
        ("node", "hook.py", "import sys\n", "CCH010"),
        ("bash", "hook.py", "#!/bin/sh\ncat\n", ""),
        ("sh", "hook.py", "\"exec\" \"python3\" \"$0\"\n", ""),
        ("bun", "hook.js", "#!/usr/bin/env node\n", ""),
        ("python3", "hook.py", "#!/usr/bin/env -S uv run --script\n", ""),
    ] {
        let line = format!("{interpreter} \"$CLAUDE_PROJECT_DIR\"/{name}");
        assert_eq!(codes_for(&line, name, script), expected, "{line}: {script}");
    }
}

#[test]
fn the_text_that_a_script_compares_with_is_not_shown() {
    let home = Home::trusted();
    home.write("hook.sh", "said=$(jq .prompt)\n[ \"$said\" = 'open sesame' ] || exit 2\n");
    home.write_json(PROJECT, hook("UserPromptSubmit", "", command("sh \"$CLAUDE_PROJECT_DIR\"/hook.sh")));
    let findings = home.complaints();
    assert!(findings.iter().any(|finding| finding.code() == "CCH039"));
    assert!(!format!("{findings:?}").contains("sesame"), "{findings:?}");
}
