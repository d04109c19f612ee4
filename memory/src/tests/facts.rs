//! Restated and corrected facts.

use super::*;
use crate::correction::{Relation, Statement};

#[test]
fn only_a_clear_restatement_merges_and_only_a_clear_correction_supersedes() {
    use Relation::*;
    for (old, new, relation) in [
        ("The base is by the river", "base is by the river!", Restates),
        ("Steve likes cats", "Steve really likes cats.", Restates),
        ("Steve's favourite colour is blue", "Blue is Steve's favorite color", Restates),
        ("我们的基地在河边", "我们基地在河边。", Restates),
        ("My favourite colour is blue", "my favourite colour is red", Corrects),
        ("Our base is at 10 64 20", "Our base is at -10 64 20", Corrects),
        ("The portal is in the desert", "Actually the portal is in the jungle", Corrects),
        ("The portal is at 1 2 3", "The portal has moved to 4 5 6", Corrects),
        ("The mine is safe", "The mine isn't safe", Corrects),
        ("我最喜欢的颜色是蓝色", "我最喜欢的颜色是红色", Corrects),
        ("Steve likes cats", "Steve dislikes cats", Unrelated),
        ("Steve likes cats", "Steve liked cats", Unrelated),
        ("Steve owes Alex 5 iron", "Alex owes Steve 5 iron", Unrelated),
        ("Steve is tall", "Steve is a builder", Unrelated),
        ("Our base is by the river", "Our base is in the desert", Unrelated),
        ("There are diamonds at 1 2 3", "There are diamonds at 4 5 6", Unrelated),
        ("A village is at 1 2 3", "A village is at 4 5 6", Unrelated),
        ("Chest 1 is at 1 2 3", "Chest 2 is at 4 5 6", Unrelated),
        ("Chest A is full", "Chest is full", Unrelated),
        ("The code is 1.5", "The code is 15", Unrelated),
        ("!!!", "???", Unrelated),
    ] {
        assert_eq!(Statement::new(new).relation_to(&Statement::new(old)), relation, "{old} / {new}");
    }
}

#[tokio::test]
async fn a_restated_fact_merges_and_gains_importance() {
    let home = Home::new();
    let store = home.open().await;
    let (first, second) = (store.add("The base is by the river").await, store.add("the base is by the river.").await);
    assert!(second.id == first.id && second.importance > first.importance && second.time > first.time);
    assert_eq!(home.reopen(store).await.all().await, [second]);
}

#[tokio::test]
async fn a_correction_hides_only_the_same_players_old_fact() {
    let home = Home::new();
    let store = home.open().await;
    let tell = async |player: &str, colour: &str| -> Record {
        let text = format!("My favourite colour is {colour}");
        store.ask(Request::Add { text, world: Some("w".into()), player: Some(player.into()) }).await
    };
    let (_, _, red) = (tell("Steve", "blue").await, tell("Alex", "green").await, tell("steve", "red").await);
    assert_eq!(
        store.find("Steve's favourite colour").await,
        ["My favourite colour is red", "My favourite colour is green"]
    );
    assert_eq!(store.all().await[0].superseded_by, Some(red.id));
}

#[tokio::test]
async fn an_empty_or_huge_fact_is_refused_with_the_remedy() {
    let home = Home::new();
    let store = home.open().await;
    assert!(store.handle(add(" \n")).await.unwrap_err().to_string().contains("empty"));
    assert!(store.handle(add(&"x".repeat(70_000))).await.unwrap_err().to_string().contains("Split it"));
    assert!(store.all().await.is_empty());
}

proptest::proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn no_pair_of_statements_panics(old in "(is |not |at |my |now |name |在|1 |\\PC){0,6}", new in "(is |not |at |my |now |name |在|1 |\\PC){0,6}") {
        let relation = |a: &str, b: &str| Statement::new(a).relation_to(&Statement::new(b));
        assert_eq!(relation(&old, &new) == Relation::Restates, relation(&new, &old) == Relation::Restates);
    }
}
