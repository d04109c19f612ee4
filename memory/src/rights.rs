//! Who may see and change a row.

use echo_tools::{Caller, Origin, Role};

use crate::{
    Error, Kind, Record, Result,
    changes::quoted,
    index::{Index, Row},
};

pub(crate) fn may_see(caller: &Caller, record: &Record) -> bool {
    caller.may_read_parts(record.reach(), record.player.as_deref(), record.bot())
}

/// Whether a row holds words that must not steer a turn of `viewer`'s. A line whose speaker's role was not
/// recorded is trusted only by that speaker.
pub(crate) fn holds_guests_words(viewer: &Caller, record: &Record) -> bool {
    record.author() == Some(Role::Guest) && (record.role.is_some() || !viewer.is(record.player.as_deref()))
}

pub(crate) fn check_may_change(caller: &Caller, record: &Record) -> Result<()> {
    // What the bot noted by itself, such as a lesson, it may also correct by itself.
    let is_bots_own = caller.origin == Origin::Event && record.player.is_none() && record.kind == Some(Kind::Lesson);
    // A guest cannot change what was stored under the same name with more rights.
    let is_own = caller.is(record.player.as_deref()) && (caller.role > Role::Guest || record.role <= Some(Role::Guest));
    if caller.role_with(record.bot()) == Role::Owner || is_own || is_bots_own {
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
