//! What scripts and stored files rely on. A line of these snapshots that has been released may never go or change.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Home, repository};

fn assert_surface(name: &str, lines: impl IntoIterator<Item = String>) {
    let path = repository().join(format!("fixtures/surface/{name}.txt"));
    let (stored, current) = (std::fs::read_to_string(&path).unwrap(), BTreeSet::from_iter(lines));
    let lost: Vec<_> = stored.lines().filter(|line| !current.contains(*line)).collect();
    assert!(lost.is_empty(), "this breaks programs that rely on {lost:#?}");
    let current: String = current.iter().map(|line| format!("{line}\n")).collect();
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return std::fs::write(path, current).unwrap();
    }
    assert!(stored == current, "{name}.txt lacks something new: run the tests with INSTA_UPDATE=always");
}

/// The arguments of a command and of those below it, with the values that each takes, from the short help.
fn arguments(home: &Home, command: &[&str]) -> Vec<String> {
    let help = home.run(&[command, &["-h"]].concat()).stdout.replace("\n          ", "  ");
    let path = [&["cch-top"], command].concat().join(" ");
    let (mut section, mut found) = ("", vec![path.clone()]);
    for line in help.lines() {
        let Some(entry) = line.strip_prefix("  ").map(str::trim) else {
            section = line;
            continue;
        };
        let name = entry.split("  ").next().unwrap();
        if section == "Commands:" && name != "help" {
            found.extend(arguments(home, &[command, &[name]].concat()));
        } else if section != "Commands:" && (command.is_empty() || section != "Where to look:" && name != "-h, --help")
        {
            let named = format!("{path} {name}");
            let entry = entry.split_whitespace().collect::<Vec<_>>().join(" ");
            let values = entry.split_once("[possible values: ").map(|(_, rest)| rest.split(']').next().unwrap());
            found.extend(values.iter().flat_map(|values| values.split(", ")).map(|value| format!("{named} = {value}")));
            found.push(named);
        }
    }
    found
}

#[test]
fn commands_and_flags() {
    assert_surface("flags", arguments(&Home::new(), &[]));
}

fn keys(path: String, value: &Value, found: &mut Vec<String>) {
    let kind = match value {
        // These hold what the user wrote.
        Value::Object(_) if path.ends_with(".handler") || path.ends_with(".config") => "object",
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, inner)| keys(format!("{path}.{key}"), inner, found));
        }
        Value::Array(items) => {
            items.iter().for_each(|item| keys(format!("{path}[]"), item, found));
            "array"
        }
        Value::Null => return found.push(path),
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    found.extend([format!("{path}: {kind}"), path]);
}

#[test]
fn json_keys_and_csv_columns() {
    let commands: [&[&str]; 11] = [
        &["why", "--since", "2000-01-01", "--json"],
        &["search", "--json", "e"],
        &["sessions", "--json"],
        &["status", "--json"],
        &["cost", "--json"],
        &["cost", "--by", "session", "--json"],
        &["inventory", "--json"],
        &["hooks", "--json"],
        &["hooks", "which", "PreToolUse", "Bash", "--json"],
        &["hooks", "verdict", "PreToolUse", "--exit", "2", "--stderr", "No", "--json"],
        &["lint", "--format", "json"],
    ];
    let mut found = Vec::new();
    let homes = ["edges", "hooks", "inventory", "lifecycle", "subagents"].map(|name| (Home::recorded(name), &[][..]));
    for (home, flags) in homes.into_iter().chain([(Home::new(), &["--demo"][..])]) {
        for command in commands {
            let name = command.iter().take_while(|word| word.starts_with(|letter: char| letter.is_lowercase()));
            keys(name.map(|word| format!("{word} ")).collect(), &home.json(&[flags, command].concat()), &mut found);
        }
        for session in home.json(&["sessions", "--json"])["sessions"].as_array().unwrap() {
            let context = home.json(&["context", session["id"].as_str().unwrap(), "--json"]);
            keys("context ".to_owned(), &context, &mut found);
            let feed = home.run(&["tail", session["id"].as_str().unwrap(), "--json", "--no-follow"]).stdout;
            for event in feed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
                let common = ["time", "session_id", "agent_id", "agent_type", "kind", "text"];
                let kind = event["kind"].as_str().unwrap();
                found.push(format!("tail {kind}"));
                for (key, value) in event.as_object().unwrap() {
                    let kind = if common.contains(&key.as_str()) { "*" } else { kind };
                    keys(format!("tail {kind} .{key}"), value, &mut found);
                }
            }
        }
    }
    let header = Home::new().run(&["cost", "--csv"]).stdout;
    found.extend(header.trim().split(',').enumerate().map(|(index, name)| format!("cost --csv {index:02} {name}")));
    // A key with a known type needs no line without it.
    let typed: BTreeSet<_> = found.iter().filter_map(|line| Some(line.split_once(": ")?.0.to_owned())).collect();
    assert_surface("json", found.into_iter().filter(|line| !typed.contains(line)));
}

#[test]
fn rule_codes() {
    assert_surface("rules", cch_top::lint::rules().iter().map(|rule| format!("{} {}", rule.code(), rule.name())));
}

#[test]
fn the_schema() {
    let home = Home::recorded("hooks");
    home.run(&["cost"]);
    let database = rusqlite::Connection::open(home.database()).unwrap();
    let columns = "SELECT tables.name || '.' || columns.name || ' ' || columns.type \
        FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns \
        WHERE tables.name IN ('folders', 'sessions', 'threads', 'sums', 'hook_runs') \
        AND columns.name NOT IN ('outline', 'revision', 'offset', 'serial', 'key', 'handler_hash')";
    assert_surface(
        "schema",
        database.prepare(columns).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap),
    );
}

#[test]
fn a_config_file_with_every_key_is_used_whole() {
    let home = Home::recorded("hooks");
    let report = || (home.run(&["--once"]), home.json(&["cost", "--json"])["total"]["cost_usd"].as_f64().unwrap());
    let (plain, list_price) = report();
    home.write_config(std::fs::read(repository().join("fixtures/surface/config.toml")).unwrap());
    let (configured, own_price) = report();
    assert_eq!(home.run(&["cost"]).stderr, "");
    assert!(!plain.stdout.is_ascii() && configured.stdout.is_ascii(), "{}", configured.stdout);
    assert!(own_price > list_price);
}
