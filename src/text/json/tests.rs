use super::*;

#[test]
fn counters_are_whole_and_below_two_to_the_53() {
    let counter = |text: &str| Json::parse(text.as_bytes()).unwrap().counter();
    assert_eq!(["12", "12.0", "1e3", "\"7\"", "9007199254740991"].map(counter), [12, 12, 1000, 7, (1 << 53) - 1]);
    assert_eq!(["-1", "1.5", "null", "\"7e1\"", "9007199254740992", "1e400", "[1]"].map(counter), [0; 7]);
}

#[test]
fn a_lone_surrogate_costs_only_itself() {
    let text = Json::parse(br#""a\ud83d b \ud83d\ude00""#).unwrap().string().unwrap();
    assert_eq!(text.replace('\u{fffd}', ""), "a b 😀");
}

#[test]
fn endless_nesting_is_refused() {
    assert!(Json::parse(&[b'['; 200_000]).is_none());
}

#[test]
fn the_length_of_a_string_is_that_of_its_decoded_bytes() {
    for written in [r#""plain""#, r#""a\n\\\"b\\u0041""#, r#""\u0041\u00e9\u8acb\ud83e\uddfe é""#, "12"] {
        // Each escape is tried at every place in a block, and across the end of one.
        for shifted in (0..130).map(|shift| written.replacen('"', &format!("\"{}", "x".repeat(shift)), 1)) {
            let value = Json::parse(shifted.as_bytes()).unwrap();
            assert_eq!(value.text_len(), value.text().unwrap_or_default().len() as u64, "{shifted}");
        }
    }
}

#[test]
fn a_string_ends_at_its_first_unescaped_quote_wherever_that_lies() {
    for (length, backslashes, padding) in (0..140).flat_map(|a| (0..6).flat_map(move |b| [0, 70].map(|c| (a, b, c)))) {
        let ending = if backslashes % 2 == 1 { "\"more\"" } else { "\"" };
        let string = format!("\"{}{}{ending}", "x".repeat(length), "\\".repeat(backslashes));
        let object = format!("{{{string}:{string},\"last\" : 1}}{}", " ".repeat(padding));
        let members = Json::parse(object.as_bytes()).unwrap().members();
        assert_eq!(members[0].0, serde_json::from_str::<String>(&string).unwrap());
        assert_eq!(Vec::from_iter(members.iter().map(|(_, value)| value.raw())), [string.as_bytes(), b"1"]);
    }
}

#[test]
fn a_repeated_run_of_members_gives_what_a_plain_walk_gives() {
    let lines = [
        r#"{"first":"x","a":"1","b":"2"}"#,
        r#"{"first":"x","a":"1","b":"2"}"#,
        r#"{"first":"x","a":"1","b":"2","a":"later"}"#,
        r#"{"first":"x","a":"1","b":"22"}"#,
        r#"{"b":"earlier","first":"x","a":"1\"","c":"3"}"#,
        r#"{"first":"x","a":"1\""}"#,
        r#"{"first":1}"#,
        r#"{"first":12,"a":null,"b":"2"}"#,
        r#"{"first": "x" , "a" : "1", "b":"2"}"#,
        r#"{"first":"x","a":"1","b":"2""#,
        r#"{"first":"x","a":"1","b":"2"#,
        r#"{"first":"x","a":"1",}"#,
    ];
    let mut repeated = RepeatedMembers::new(["a", "b"]);
    for line in lines {
        let mut found = [Json::default(); 2];
        let walked = Walker::new(line.as_bytes()).object(|walker, key| match key {
            b"first" => {
                let values = repeated.consume(walker)?;
                found = [0, 1].map(|index| values[index].unwrap_or(found[index]));
                Ok(())
            }
            b"a" => walker.keep(&mut found[0]),
            b"b" => walker.keep(&mut found[1]),
            _ => walker.skip(),
        });
        let plain = Json::parse(line.as_bytes()).map(|object| object.fields(["a", "b"]).map(Json::raw));
        assert_eq!(walked.ok().map(|()| found.map(Json::raw)), plain, "{line}");
    }
}

#[test]
fn skipping_a_torn_container_shows_how_far_it_got() {
    let torn = br#"{"a":{"b":[1,2,3,"#;
    let mut walker = Walker::new(torn);
    assert!(walker.skip_container().is_err());
    assert_eq!(walker.position(), torn.len());
}
