//! Gives the rows of format 1 their audience. They knew only `private`, so each goes to the safe side.

use crate::{Kind, Record, Table};

/// The one place that format 1 saved about the bot itself.
const LAST_DEATH: &str = "last death";

pub(super) fn from_format_1(record: &mut Record) {
    if record.private {
        return;
    }
    match (record.table, record.kind) {
        (_, Some(Kind::Passage)) => record.public = true,
        (Table::Episodes, None) if record.chat_words().is_some() => record.public = true,
        // A whispered order may have started the job, and a summary may tell of one.
        (Table::Episodes, None) if is_end_of_job(record) => record.private = true,
        (Table::Episodes, Some(Kind::Summary)) => record.private = true,
        (Table::Places, None) if record.player.is_none() && record.name() == Some(LAST_DEATH) => {
            record.kind = Some(Kind::Own);
        }
        _ => {}
    }
}

fn is_end_of_job(record: &Record) -> bool {
    let account = record.source.as_deref().and_then(|bot| record.text.strip_prefix(bot));
    account.is_some_and(|account| account.starts_with(" finished ") || account.starts_with(" did not finish "))
}
