//! Which project a session belongs to, and the reports that group or filter by it.

use std::fs;

use serde_json::{Value, json};

use crate::cost::rows;
use crate::support::Home;
use crate::support::lines::*;

/// Writes a session that costs one dollar. `more` comes before its lines.
fn session(home: &Home, id: &str, cwd: &str, more: &[Value]) {
    let lines = more.iter().cloned().chain([prompt(id), reply(id)]);
    let lines = lines.map(|line| with(line, json!({"sessionId": id, "cwd": cwd})));
    home.write(&format!("~/.claude/projects/-one-folder/{id}.jsonl"), jsonl(lines));
}

fn projects(home: &Home) -> Value {
    rows(home, &["--by", "project"])
}

#[test]
fn folders_that_share_a_name_under_projects_stay_apart_and_windows_spellings_do_not() {
    let home = Home::new();
    for (id, cwd) in [("a", "/work/商店"), ("b", "/work/博客"), ("c", r"C:\shop"), ("d", r"c:\Shop")] {
        session(&home, id, cwd, &[]);
    }
    assert_eq!(projects(&home), json!([[r"C:\shop", 2.0], ["/work/博客", 1.0], ["/work/商店", 1.0]]));
}

#[test]
fn worktrees_that_are_gone_belong_to_their_repository() {
    let home = Home::new();
    let entered = json!({"originalCwd": "/shop", "worktreePath": "/elsewhere/fox", "worktreeName": "fox"});
    session(&home, "state", "/elsewhere/fox", &[json!({"type": "worktree-state", "worktreeSession": entered})]);
    let folders = [
        "/shop",
        "/shop/.claude/worktrees/owl",
        "/shop/.worktrees/feature/tax/src",
        "/shop.worktrees/bugfix",
        "/elsewhere/fox/src",
        "/home/dev/.claude-worktrees/shop/calm-cat",
    ];
    for (index, cwd) in folders.iter().enumerate() {
        session(&home, &index.to_string(), cwd, &[]);
    }
    assert_eq!(projects(&home), json!([["/shop", 7.0]]));
    assert_eq!(rows(&home, &["--by", "worktree"]).as_array().unwrap().len(), 7);
}

#[test]
fn git_tells_a_worktrees_repository_and_history_remembers_it() {
    let home = Home::new();
    let (repository, worktree) = (home.project(), home.path("~/shop-tax"));
    home.write(".git/worktrees/tax/HEAD", "");
    home.write("~/shop-tax/.git", "gitdir: ../shop/.git/worktrees/tax\r\n");
    home.write("~/library/.git", "gitdir: ../shop/.git/modules/library\n");
    session(&home, "a", worktree.to_str().unwrap(), &[]);
    session(&home, "b", repository.to_str().unwrap(), &[]);
    session(&home, "c", home.path("~/library").to_str().unwrap(), &[]);
    let expected = json!([[repository, 2.0], [home.path("~/library"), 1.0]]);
    assert_eq!(rows(&home, &["--by", "project", "--no-store"]), expected);
    assert_eq!(projects(&home), expected);
    fs::remove_dir_all(worktree).unwrap();
    assert_eq!(projects(&home), expected);
    assert_eq!(rows(&home, &["--by", "project", "--project", "."]), json!([[repository, 2.0]]));
}

#[test]
fn a_renamed_project_takes_its_older_sessions_along() {
    let home = Home::new();
    for (id, cwd) in [("kept", "/work/store"), ("gone", "/work/store"), ("below", "/work/store/api")] {
        session(&home, id, cwd, &[]);
    }
    projects(&home);
    fs::remove_dir_all(home.path("~/.claude/projects")).unwrap();
    session(&home, "kept", "/work/sto", &[]);
    assert_eq!(projects(&home), json!([["/work/sto", 2.0], ["/work/sto/api", 1.0]]));
}

#[test]
fn one_session_that_is_moved_leaves_the_others_where_they_are() {
    let home = Home::new();
    for id in ["moves", "stays"] {
        session(&home, id, "/work/store", &[]);
    }
    projects(&home);
    session(&home, "moves", "/work/other/place", &[]);
    assert_eq!(projects(&home), json!([["/work/other/place", 1.0], ["/work/store", 1.0]]));
}

#[test]
fn a_named_project_limits_cost_and_sessions() {
    let home = Home::new();
    for (id, cwd) in [("a", "~/shop"), ("b", "~/shop/api"), ("c", "~/shop-two"), ("d", "~/")] {
        session(&home, id, home.path(cwd).to_str().unwrap(), &[]);
    }
    assert_eq!(rows(&home, &["--by", "session", "--project", "."]), json!([["a", 1.0], ["b", 1.0]]));
    assert_eq!(rows(&home, &["--project", "api", "--no-store"]), json!([["2026-11-10", 1.0]]));
    assert_eq!(rows(&home, &[]), json!([["2026-11-10", 4.0]]));
    assert_eq!(home.json(&["sessions", "--json", "--project", "."])["sessions"].as_array().unwrap().len(), 2);
    assert!(home.run(&["cost", "--project", "typo"]).stdout.starts_with("No requests in or below"));
}

fn two_projects_in_two_months() -> Home {
    let home = Home::new();
    session(&home, "a", "/a|pi", &[at("2026-10-01T00:00:00Z", reply("early"))]);
    session(&home, "b", "/web", &[reply("2"), reply("3")]);
    home
}

#[test]
fn two_groupings_give_a_row_for_each_pair() {
    let home = two_projects_in_two_months();
    assert_eq!(
        rows(&home, &["--by", "project,month"]),
        json!([["/web / 2026-11", 3.0], ["/a|pi / 2026-10", 1.0], ["/a|pi / 2026-11", 1.0]])
    );
    assert_eq!(
        rows(&home, &["--by", "month,project"]),
        json!([["2026-10 / /a|pi", 1.0], ["2026-11 / /web", 3.0], ["2026-11 / /a|pi", 1.0]])
    );
    let row = &home.json(&["cost", "--json", "--by", "agent,model"])["rows"][0];
    assert_eq!(row["keys"], json!({"agent": "main", "model": "claude-haiku-4-5"}));
    let csv = home.run(&["cost", "--csv", "--by", "project,month"]).stdout;
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].ends_with("unpriced_models,label,project,month") && lines[1].ends_with("3.000000,,,/web,2026-11"));
    for wrong in ["day,day", "day,model,agent"] {
        assert_eq!(home.run(&["cost", "--by", wrong]).code, 2);
    }
}

#[test]
fn markdown_says_what_it_covers() {
    let home = two_projects_in_two_months();
    let report = home.run(&["cost", "--markdown", "--by", "project", "--until", "2026-11"]).stdout;
    let expected = "\
# Claude Code cost

- **Period:** 2026-10-01 to 2026-11-30 (UTC)
- **Total:** $5.00 for 5 requests

| Project | Requests | Input | Output | Cache write | Cache read | Cost |
| --- | --: | --: | --: | --: | --: | --: |
| /web | 3 | 1,500,000 | 300,000 | 0 | 0 | $3.00 |
| /a\\|pi | 2 | 1,000,000 | 200,000 | 0 | 0 | $2.00 |
| **Total** | **5** | **2,500,000** | **500,000** | **0** | **0** | **$5.00** |

This total is a lower bound.";
    assert!(report.starts_with(expected), "{report}");
}
