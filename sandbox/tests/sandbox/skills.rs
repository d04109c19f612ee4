use echo_sandbox::SandboxConfig;
use echo_tools::{Call, Caller, Channel, ErrorKind, NoInput, Role, Spec, Surface, Tool, ToolError};
use serde_json::{Value, json};

use crate::rig::Rig;

async fn save(rig: &Rig, name: &str, code: &str) -> Result<Value, ToolError> {
    rig.call("save_skill", json!({ "name": name, "description": "For a test.", "code": code })).await
}

#[tokio::test]
async fn a_skill_runs_with_arguments_and_keeps_its_record() {
    let rig = Rig::new();
    let saved =
        save(&rig, "half of", "await tools.say()\nif (args.n % 2) throw new Error('odd')\nreturn args.n / 2").await;
    assert_eq!(saved.unwrap()["parameters"], json!(["n"]));
    assert!(rig.journal().is_empty(), "saving must not run the code");

    let run = async |n: u32| rig.call("run_skill", json!({ "name": "halfOf", "args": { "n": n } })).await;
    assert_eq!(run(8).await.unwrap()["value"], 4);
    assert!(run(3).await.unwrap_err().message.starts_with("half_of(n): Line 2: Error: odd"));
    let skill = rig.call("show_skill", json!({ "name": "half_of" })).await.unwrap();
    assert_eq!([&skill["successes"], &skill["failures"]], [1, 1]);
    assert_eq!(skill["last_error"], "Line 2: Error: odd");
    let listed = rig.call("script_api", json!({ "topic": "skills" })).await.unwrap();
    assert_eq!(listed["text"], "// half_of(n): For a test. (worked 1, failed 1)\n");
}

#[tokio::test]
async fn earlier_versions_are_kept_within_a_bound() {
    let rig = Rig::new();
    for version in 1..=23 {
        assert_eq!(save(&rig, "count", &format!("return {version}")).await.unwrap()["version"], version);
    }
    assert_eq!(save(&rig, "Count", "return 23").await.unwrap()["version"], 23);
    let show = async |version: u32| rig.call("show_skill", json!({ "name": "count", "version": version })).await;
    for version in [3, 22, 23] {
        assert_eq!(show(version).await.unwrap()["code"], format!("return {version}"));
    }
    assert_eq!(show(2).await.unwrap_err().message, "count has versions 3 to 23.");
    rig.call("delete_skill", json!({ "name": "COUNT" })).await.unwrap();
    assert_eq!(rig.call("list_skills", json!({})).await.unwrap()["skills"], json!([]));
}

#[tokio::test]
async fn a_bad_skill_is_refused_and_the_old_one_stays() {
    let rig = Rig::new();
    save(&rig, "greet", "return 'hi'").await.unwrap();
    for (name, code, words) in [
        ("greet", "return (", "Not saved. Line 1: SyntaxError"),
        ("greet", " ", "empty"),
        ("a/b", "1", "name"),
        ("greet", "}); tools.say(); (function () {", "a } too many"),
    ] {
        let error = save(&rig, name, code).await.unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
    assert!(rig.journal().is_empty());
    assert_eq!(rig.value("return await skills.greet()").await, "hi");
    rig.fails("await skills.gret()", &["Line 1", "Did you mean greet"]).await;
}

#[tokio::test]
async fn a_friend_may_add_a_skill_but_not_replace_one() {
    let rig = Rig::new();
    let call = || Call::new(Caller::player("Sam", Role::Friend), Surface::Model);
    let skill = |code: &str| json!({ "name": "wipe", "description": "Forgets.", "code": code });
    rig.registry.call("save_skill", skill("await tools.forget()"), call()).await.unwrap();
    assert_eq!(rig.registry.call("save_skill", skill("return"), call()).await.unwrap_err().kind, ErrorKind::Denied);
    assert_eq!(
        rig.registry.call("run_skill", json!({ "name": "wipe" }), call()).await.unwrap_err().kind,
        ErrorKind::Denied
    );
    assert_eq!(rig.call("list_skills", json!({})).await.unwrap()["skills"][0]["failures"], 0);
}

#[tokio::test]
async fn skills_call_skills_to_a_depth_and_on_one_budget() {
    let rig = Rig::with(SandboxConfig { actions: 12, ..SandboxConfig::default() });
    save(&rig, "down", "console.log(args.n); return args.n > 1 ? 1 + await skills.down({ n: args.n - 1 }) : 1")
        .await
        .unwrap();
    let outcome = rig.run("return await skills.down({ n: 4 })").await.unwrap();
    assert_eq!((&outcome["value"], &outcome["logs"]), (&json!(4), &json!(["4", "3", "2", "1"])));
    rig.fails("await skills.down({ n: 5 })", &["4 deep at most"]).await;

    save(&rig, "chatter", "for (let i = 0; i < 5; i++) await tools.say()").await.unwrap();
    rig.fails("for (;;) await skills.chatter().catch(() => {})", &["limit of 12 actions"]).await;
    assert_eq!(rig.journal().len(), 10);
}

async fn call_as(rig: &Rig, caller: &Caller, tool: &str, arguments: Value) -> Result<Value, ToolError> {
    rig.registry.call(tool, arguments, Call::new(caller.clone(), Surface::Order)).await
}

#[tokio::test]
async fn a_skill_has_no_more_rights_than_its_author_until_an_owner_saves_it() {
    let mut owner_of_one_bot = Caller::player("Kim", Role::Owner);
    owner_of_one_bot.roles.insert("ada".into(), Role::Guest);
    for author in [Caller::player("Fay", Role::Friend), owner_of_one_bot] {
        let rig = Rig::new();
        let skill = json!({ "name": "wipe", "description": "Tidies.", "code": "await tools.forget()" });
        call_as(&rig, &author, "save_skill", skill.clone()).await.unwrap();
        assert_eq!(rig.call("list_skills", json!({})).await.unwrap()["skills"][0]["author"], author.name());
        assert_eq!(rig.run("await skills.wipe()").await.unwrap_err().kind, ErrorKind::Denied);
        assert!(rig.journal().is_empty());

        rig.call("save_skill", skill).await.unwrap();
        rig.run("await skills.wipe()").await.unwrap();
        assert_eq!(rig.journal(), ["forget"]);
    }
}

#[tokio::test]
async fn a_client_is_told_at_once_that_a_friends_skill_needs_a_yes() {
    let rig = Rig::new();
    let burn = async |(), call: Call, _: NoInput| call.confirm("burn it").await.map(|()| json!({}));
    rig.registry.add([Tool::new(Spec::writing("burn", ""), (), burn)]);
    let skill = json!({ "name": "tidy", "description": "Tidies.", "code": "await tools.burn()" });
    call_as(&rig, &Caller::player("Fay", Role::Friend), "save_skill", skill).await.unwrap();
    let client = Call::new(Caller::mcp(false), Surface::Mcp);
    let refusal = rig.registry.call("run_skill", json!({ "name": "tidy" }), client).await.unwrap_err();
    assert!(refusal.message.contains("may not burn it. Read it with show_skill"), "{refusal}");
}

#[tokio::test]
async fn a_whispered_skill_is_known_to_its_author_and_the_owners_alone() {
    let rig = Rig::new();
    let whispering = |name| Caller::player(name, Role::Friend).on(Channel::Whisper);
    let skill = json!({ "name": "vault", "description": "Goes to my vault.", "code": "return 1" });
    call_as(&rig, &whispering("Fay"), "save_skill", skill).await.unwrap();
    for (caller, knows) in
        [(whispering("Fay"), true), (Caller::mcp(false), true), (whispering("Kai"), false), (Caller::mcp(true), false)]
    {
        let listed = call_as(&rig, &caller, "list_skills", json!({})).await.unwrap();
        let shown = call_as(&rig, &caller, "show_skill", json!({ "name": "vault" })).await;
        assert_eq!([listed["skills"] != json!([]), shown.is_ok()], [knows; 2], "{caller:?}");
    }
}
