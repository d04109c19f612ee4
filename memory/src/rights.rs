//! Who may see and change a row.

use echo_tools::{Caller, Role};

use crate::{
    Error, Record, Result,
    changes::quoted,
    index::{Index, Row},
    record::same_name,
};

pub(crate) fn is_own(caller: &Caller, record: &Record) -> bool {
    caller.player.as_ref().zip(record.player.as_ref()).is_some_and(|(a, b)| same_name(a, b))
}

pub(crate) fn may_see(caller: &Caller, record: &Record) -> bool {
    !record.private || caller.role == Role::Owner || is_own(caller, record)
}

pub(crate) fn check_may_change(caller: &Caller, record: &Record) -> Result<()> {
    // What the bot noted by itself, such as a lesson, it may also correct by itself.
    let is_bots_own = caller.player.is_none() && record.kind == Some(crate::Kind::Lesson);
    if caller.role == Role::Owner || is_own(caller, record) || is_bots_own {
        return Ok(());
    }
    Err(Error::Denied(format!("That memory is not {}'s own, so only an owner can change it. Ask one.", caller.name())))
}

/// A row that the caller may not see is reported as absent.
pub(crate) fn find<'a>(index: &'a Index, id: &str, world: Option<&str>, caller: &Caller) -> Result<&'a Row> {
    let is_visible = |row: &&Row| world.is_none_or(|world| row.record.is_in(world)) && may_see(caller, &row.record);
    index.get(id.trim()).filter(is_visible).ok_or_else(|| {
        Error::Invalid(format!("No memory has the id {}. Search or list the memories to find its id.", quoted(id)))
    })
}
