//! The rules about `permissions`.

use cch_top::lint::{self, Finding, Options, Severity};
use serde_json::{Value, json};

use crate::configured::*;
use crate::support::{Home, portable, repository};

fn findings(home: &Home) -> Vec<Finding> {
    lint::check(&home.setup(), &Options::default())
}

fn of_rules(permissions: Value) -> Vec<Finding> {
    let home = Home::trusted();
    home.write_json(PROJECT, json!({"permissions": permissions}));
    findings(&home)
}

fn of_bash_rule(list: &str, specifier: &str) -> Vec<(&'static str, Severity)> {
    let found = of_rules(json!({list: [format!("Bash({specifier})")]}));
    found.iter().map(|finding| (finding.code(), finding.severity())).collect()
}

/// Each case is one call that the real client made under some rules, with what it said of them.
#[cfg_attr(windows, ignore = "the paths are those of Unix")]
#[test]
fn recorded_rules_are_reported_exactly_when_they_fail() {
    // These are sound, and just do not cover the call that was tried with them.
    let not_for_the_call = [
        "Bash(git)",
        "Bash(git *)",
        "Bash(git:*)",
        "Bash(npm run test:*)",
        "Bash(git push *)",
        "Read(/.env)",
        "Edit",
        "Edit(.env)",
    ];
    let cases = std::fs::read_to_string(repository().join("fixtures/recorded/permission-rules.jsonl")).unwrap();
    assert_eq!(cases.lines().count(), 83);
    for line in cases.lines() {
        let home = Home::trusted();
        let case: Value = serde_json::from_str(&line.replace("/home/dev", &portable(&home.home()))).unwrap();
        let (permissions, is_user) = (&case["permissions"], case["where"] == "user");
        home.write_json(if is_user { USER } else { PROJECT }, json!({"permissions": permissions}));
        home.write_json(".mcp.json", json!({"mcpServers": {"wiki": {"command": "sh"}}}));
        let complaints = home.complaints();

        let rule = permissions["deny"].get(0).unwrap_or(&permissions["allow"][0]).as_str().unwrap();
        let has_failed = case["ran"] == permissions.get("deny").is_some();
        let restriction = permissions["deny"].get(0).or(permissions["ask"].get(0));
        let is_overridden = case["ran"] == false
            && restriction.is_some()
            && permissions["allow"].get(0).is_some_and(|it| it != "Write");
        let is_sound = not_for_the_call.contains(&rule) && !is_user && !(rule == "Edit" && restriction.is_some());
        let is_faulty = !case["client_says"].is_null() || is_overridden || has_failed && !is_sound;
        assert_eq!(!complaints.is_empty(), is_faulty, "{line}: {complaints:?}");
        assert_eq!(complaints.iter().any(|it| it.code() == "CCH052"), case["client_says"] == "skipped", "{line}");
    }
}

#[test]
fn sound_rules_get_no_finding() {
    let allow = [
        "Bash(npm run test:*)",
        "Bash(command:*)",
        "Bash(Rscript *)",
        "Bash(curl http://localhost:* -s)",
        "Bash(* --help)",
        "Bash(git push * main)",
        "Bash(ls *.py | head)",
        "Bash(mkdir -p src/{a,b})",
        "Bash(echo \"a, rm b\")",
        "Bash(echo $(ls | wc -l))",
        "Bash(find . -name \\*.rs)",
        "Read(/src/**)",
        "Read(app/routes/$id.tsx)",
        "Read(//tmp/**)",
        "WebFetch(domain:*.example.com)",
        "WebSearch",
        "WebFetch(*)",
        "Task(Explore)",
        "Skill(tidy:*)",
        "LS",
        "MultiEdit",
        "mcp__elsewhere",
        "mcp__wiki__list_*",
        "Edit(docs/**)",
        "PowerShell(Get-ChildItem *)",
    ];
    let deny = [
        "Bash(rm -rf /:*)",
        "Bash(rm -rf .*)",
        "Bash(:(){ :|:& };:)",
        "Bash(cd * && rm *)",
        "Bash(curl * | bash)",
        "Bash(wget *|*sh*)",
        "Bash(git push --force)",
        "Bash(\"/opt/My Tools/wipe\")",
        "Read(~$*.docx)",
        "WebFetch(domain:[::1])",
        "Bash(run_in_background:true)",
        "Read(./.env*)",
        "Read(~/.ssh/**)",
        "Edit(/vendor/**)",
        "Bash(sudo -i)",
        "mcp__mail__*",
        "mcp__db__query(table:users)",
        "Agent(Plan)",
    ];
    assert_eq!(of_rules(json!({"allow": allow, "deny": deny})), []);
}

#[test]
fn a_faulty_rule_names_the_rule_that_was_meant_and_that_one_is_sound() {
    use Severity::{Error, Notice, Warning};
    for (list, written, severity, meant) in [
        ("deny", "Read(/etc/keys)", Error, "Read(//etc/keys)"),
        ("deny", "Read(${HOME}/.aws/**)", Error, "Read(~/.aws/**)"),
        ("deny", "Read(\"notes.txt\")", Error, "Read(notes.txt)"),
        ("deny", "Read(../keys/**)", Error, "Read(~/keys/**)"),
        ("deny", "Read(file_path:notes.txt)", Error, "Read(notes.txt)"),
        ("deny", "Read(/tmp/**)", Notice, "Read(//tmp/**)"),
        ("deny", "Read(keys:*)", Error, "Read(keys)"),
        ("deny", "Write(vendor/**)", Error, "Edit(vendor/**)"),
        ("deny", "Bash(dd if=:*)", Warning, "Bash(dd if=*)"),
        ("deny", "Bash(rm:-rf *)", Warning, "Bash(rm -rf *)"),
        ("deny", "Bash(git push:* --force)", Warning, "Bash(git push * --force)"),
        ("deny", "Bash:rm *", Error, "Bash(rm *)"),
        ("deny", "Bsah(rm *)", Warning, "Bash(rm *)"),
        ("deny", "mcp__mail__.*", Error, "mcp__mail__*"),
        ("ask", "Bash(git push * ", Error, "Bash(git push *)"),
        ("ask", "WebFetch(https://example.com/*)", Error, "WebFetch(domain:example.com)"),
        ("deny", "Bash(curl|sh:*)", Warning, "Bash(curl * | sh*)"),
        ("deny", "Bash(git * --force:*)", Warning, "Bash(git * --force*)"),
        ("deny", "Bash(rm -rf /*:*)", Notice, "Bash(rm -rf /*)"),
        ("deny", "Bash(mkfs.:*)", Warning, "Bash(mkfs*)"),
        ("deny", "Bash(sudo)", Warning, "Bash(sudo *)"),
        ("deny", "Read(~/)", Error, "Read(~/**)"),
        ("deny", "mcp__mail__send:*", Error, "mcp__mail__send"),
        ("deny", "mcp__mail__", Error, "mcp__mail"),
        ("allow", "WebFetch(domain:localhost:3000)", Warning, "WebFetch(domain:localhost)"),
        ("allow", "Bash(npm run test:*:*)", Warning, "Bash(npm run test*)"),
        ("allow", "Read:*", Warning, "Read"),
        ("allow", "Bash(Git *)", Warning, "Bash(git *)"),
        ("allow", "Bash(git tag :*)", Warning, "Bash(git tag *)"),
        ("allow", "Bash(git .*)", Warning, "Bash(git *)"),
        ("allow", "Glob(src/**)", Warning, "Read(src/**)"),
    ] {
        let found = of_rules(json!({list: [written]}));
        let found: Vec<_> = found.iter().map(|finding| (finding.severity(), finding.help())).collect();
        assert_eq!(found, [(severity, format!("write `{meant}`").as_str())], "{written}");
        assert_eq!(of_rules(json!({list: [meant]})), [], "{meant}");
    }
}

#[test]
fn a_wildcard_among_the_first_options_is_reported_in_an_allow_rule() {
    for (specifier, severity) in [
        ("git -C * status", Some(Severity::Warning)),
        ("terraform -chdir=* plan", Some(Severity::Warning)),
        ("cp * backup", None),
        ("git diff* main", None),
        ("git -C /srv * status", None),
        ("aws * describe-*", None),
        ("cargo * --release", None),
        ("docker compose * up", None),
    ] {
        let found = of_bash_rule("allow", specifier);
        assert_eq!(found, Vec::from_iter(severity.map(|severity| ("CCH055", severity))), "{specifier}");
    }
}

#[test]
fn a_deny_for_a_whole_line_is_dead_if_every_command_only_reads() {
    for (specifier, is_dead) in [
        ("echo * | cat", true),
        ("cat *|grep *", true),
        ("echo hi | cat", false),
        ("cat * | sh", false),
        ("find * -delete && ls", false),
        ("cat *", false),
    ] {
        let found = of_bash_rule("deny", specifier);
        assert_eq!(found, Vec::from_iter(is_dead.then_some(("CCH053", Severity::Warning))), "{specifier}");
    }
}

#[test]
fn a_tool_of_an_installed_server_needs_two_underscores() {
    let home = Home::trusted();
    home.write_json(PROJECT, json!({"permissions": {"deny": ["mcp__wiki.delete"]}}));
    home.write_json(".mcp.json", json!({"mcpServers": {"wiki": {"command": "sh"}}}));
    assert_eq!(home.complaints()[0].help(), "write `mcp__wiki__delete`");
}

#[test]
fn a_dead_rule_is_harmless_beside_one_that_does_its_job() {
    let found = of_rules(json!({"deny": ["Write(.env)", "Grep(.env)", "Read(.env*)"]}));
    let found: Vec<_> = found.iter().map(|finding| (finding.severity(), finding.consequence())).collect();
    assert_eq!(found, [(Severity::Notice, "it adds nothing to `Read(.env*)`")]);
}

#[test]
fn a_rule_for_the_working_directories_does_not_stand_in_for_one_outside_them() {
    let found = of_rules(json!({"allow": ["Read(*)", "Read(/home/me/notes/**)"]}));
    assert!(found.iter().any(|finding| finding.help() == "write `Read(//home/me/notes/**)`"), "{found:?}");
}

#[test]
fn a_projects_own_home_folder_does_not_excuse_an_absolute_path() {
    let home = Home::trusted();
    home.write("home/page/index.html", "");
    let deny = ["Read(/home/me/.ssh/**)", "Read(/home/page/**)", "Read(/home/draft.txt)", "Read(/home/**)"];
    home.write_json(PROJECT, json!({"permissions": {"deny": deny}}));
    let found = findings(&home);
    let found: Vec<_> = found.iter().map(|finding| (finding.severity(), finding.help())).collect();
    assert_eq!(found, [(Severity::Warning, "write `Read(//home/me/.ssh/**)`")]);
}

#[test]
fn a_prefix_that_misses_the_projects_scripts_is_reported() {
    let home = Home::trusted();
    home.write_json(PROJECT, json!({"permissions": {"allow": ["Bash(npm run test:*)"]}}));
    home.write_json("package.json", json!({"scripts": {"test:unit": "jest"}}));
    assert_eq!(home.complaints()[0].help(), "write `Bash(npm run test*)`");
}

#[test]
fn an_allow_is_overridden_only_by_a_rule_that_covers_all_of_it() {
    for (allow, deny, is_overridden) in [
        ("Bash(git push origin:*)", "Bash(git push *)", true),
        ("Bash(git *)", "Bash(git push *)", false),
        ("Bash(git*)", "Bash(git *)", false),
        ("Bash(git status)", "Bash", true),
        ("Read(/secrets/a.txt)", "Read(secrets/**)", true),
        ("Edit(docs/*.md)", "Read(docs/**)", true),
        ("Read(docs/**)", "Edit(docs/**)", false),
        ("Read(**/*.md)", "Read(docs/**)", false),
        ("Read(.env.example)", "Read(.env.*)", true),
        ("mcp__wiki__list", "mcp__wiki", true),
        ("mcp__wiki", "mcp__wiki__delete", false),
        ("mcp__wikipedia", "mcp__wiki", false),
        ("WebFetch(domain:example.com)", "WebFetch", true),
    ] {
        let home = Home::trusted();
        home.write_json(LOCAL, json!({"permissions": {"allow": [allow]}}));
        home.write_json(USER, json!({"permissions": {"deny": [deny]}}));
        assert_eq!(findings(&home).iter().any(|it| it.code() == "CCH054"), is_overridden, "{allow} under {deny}");
    }
}
