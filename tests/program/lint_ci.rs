//! `lint PATH`, the formats for machines, `explain` and `config.toml`.

use serde_json::{Value, json};

use crate::support::{Home, assert_in_manual};

fn hooks(event: &str, commands: &[&str]) -> String {
    let handlers = Value::from_iter(commands.iter().map(|command| json!({"type": "command", "command": command})));
    format!("{:#}", json!({"hooks": {event: [{"hooks": handlers}]}}))
}

impl Home {
    /// Each as its code, severity and file name.
    pub fn lint(&self, arguments: &[&str]) -> Vec<String> {
        let report = self.json(&[&["lint", "--format", "json"], arguments].concat());
        let findings = report["findings"].as_array().unwrap().iter();
        let told = findings.map(|finding| {
            ["code", "severity", "file"]
                .map(|key| finding[key].as_str().unwrap().rsplit(['/', '\\']).next().unwrap())
                .join(" ")
        });
        told.collect()
    }
}

#[test]
fn a_path_is_checked_without_the_users_configuration_or_machine() {
    let home = Home::new();
    home.write("~/.claude/settings.json", hooks("stop", &["true"]));
    home.write(
        ".claude/settings.json",
        hooks("SessionEnd", &["no-such-program", "~/mine.sh", "\"$CLAUDE_PROJECT_DIR\"/gone.sh"]),
    );
    home.write(".claude/settings.local.json", "{,}");
    let own = ["CCH009 error settings.json", "CCH016 notice settings.json", "CCH009 notice settings.json"];
    assert_eq!(home.lint(&[".claude/settings.json"]), own);
    for path in [".", ".claude"] {
        assert_eq!(home.lint(&[path]), [own[0], "CCH006 error settings.local.json", own[1], own[2]]);
    }
    home.write("~/drafts/team.json", hooks("stop", &["true"]));
    assert_eq!(home.lint(&[home.path("~/drafts/team.json").to_str().unwrap()]), ["CCH002 error team.json"]);
    home.write("notes.txt", "");
    for path in ["notes.txt", "nowhere"] {
        let outcome = home.run(&["lint", path]);
        assert!(outcome.code == 2 && outcome.stderr.contains(path), "{}", outcome.stderr);
    }
}

#[test]
fn a_marketplace_a_plugin_and_their_files_are_checked_where_they_lie() {
    let home = Home::new();
    let entries = json!([{"name": "kit", "source": "./kit"}, {"name": "lost", "source": "./lost"}, {"name": "far", "source": {"source": "github"}}]);
    home.write("market/.claude-plugin/marketplace.json", json!({"name": "acme", "plugins": entries}).to_string());
    let commands =
        ["\"${CLAUDE_PLUGIN_ROOT}\"/gone.sh", "\"${CLAUDE_PLUGIN_ROOT}\"/here.sh", "\"$CLAUDE_PROJECT_DIR\"/theirs.sh"];
    home.write("market/kit/hooks/hooks.json", hooks("SessionEnd", &commands));
    home.write("market/kit/here.sh", "#!/bin/sh\n");
    let of_plugin = ["CCH009 error hooks.json", "CCH009 notice hooks.json"];
    for path in ["market/kit", "market/kit/hooks", "market/kit/hooks/hooks.json"] {
        assert_eq!(home.lint(&[path]), of_plugin, "{path}");
    }
    let mut all = home.lint(&["market"]);
    assert_eq!(all.extract_if(.., |finding| finding.ends_with("marketplace.json")).count(), 1);
    assert_eq!(all, of_plugin);
}

#[test]
fn repeats_are_one_finding_and_an_annotation_each() {
    let (home, gone) = (Home::new(), "\"$CLAUDE_PROJECT_DIR\"/100%.sh");
    home.write("a, b/.claude/settings.json", hooks("SessionEnd", &[&format!("{gone} 1"), &format!("{gone} 2")]));
    let findings = &home.json(&["lint", "a, b", "--format", "json"])["findings"];
    assert_eq!(
        findings[0]["repeats"],
        json!([{"line": 12, "column": 24, "pointer": "/hooks/SessionEnd/0/hooks/1/command"}])
    );
    assert_eq!(findings[1], Value::Null);
    assert!(home.run(&["lint", "a, b"]).stdout.contains("the same 1 more time, on line 12"));

    let annotations = home.run(&["lint", "a, b", "--format", "github"]);
    assert_eq!((annotations.code, annotations.stdout.lines().count()), (1, 2));
    let start = "::error file=a%2C b/.claude/settings.json,line=8,col=24,title=CCH009::100%25.sh does not exist: ";
    assert!(annotations.stdout.starts_with(start), "{}", annotations.stdout);

    let result = &home.json(&["lint", "a, b", "--format", "sarif"])["runs"][0]["results"][1];
    let place = json!({"artifactLocation": {"uri": "a%2C%20b/.claude/settings.json"}, "region": {"startLine": 12, "startColumn": 24}});
    assert_eq!(
        json!([result["ruleId"], result["level"], result["locations"][0]["physicalLocation"]]),
        json!(["CCH009", "error", place])
    );
}

#[test]
fn config_toml_ignores_rules_and_a_mistake_in_it_is_named() {
    let home = Home::new();
    home.write(".claude/settings.json", hooks("stop", &["true"]));
    home.write_config("[lint]\nprofile = \"policy\"\nignore = [\"unknown-event\"]\n");
    assert_eq!(home.lint(&["."]), [""; 0]);
    home.write_config("[lint]\nignore = [\"CCH999\"]\n");
    let outcome = home.run(&["lint", "."]);
    assert!(
        outcome.code == 1 && outcome.stderr.contains("line 2: `lint.ignore`: `CCH999` is not"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn every_rule_is_explained_and_in_the_manual() {
    let (home, mut table) = (Home::new(), "| Code | Name | Looks for |\n|---|---|---|\n".to_owned());
    for rule in cch_top::lint::rules() {
        let told = home.run(&["explain", rule.code()]).stdout;
        assert!(told.contains(rule.name()) && told.contains("\nBad") && told.contains("\nGood"), "{told}");
        table += &format!("| {} | {} | {} |\n", rule.code(), rule.name(), rule.explanation().replace('|', "\\|"));
    }
    assert_in_manual("lint.md", "rules", &table);
    assert_eq!(home.run(&["explain", "CCH999"]).code, 2);
}
