//! The workstations that answer at once: the stonecutter, the smithing table, the anvil and the enchanting table.

use echo_tools::{ToolError, words};

use super::{
    Job,
    stations::{self, Station},
};
use crate::{
    body::{Body, Outcome, Recipient},
    data::{self, Name},
    world::{Session, Stack, mentions},
};

/// No stone has more shapes than this.
const MOST_SHAPES: u32 = 32;
const ANSWER_TICKS: u32 = 20;
/// An anvil refuses work that costs this many levels.
const TOO_EXPENSIVE: u32 = 40;

/// Opens a station for `work`, and shuts it afterwards, which returns what was left in it.
async fn at<T>(body: &Body, job: &mut Job, station: Station, work: impl AsyncFn() -> Outcome<T>) -> Outcome<T> {
    stations::open(body, job, station).await?;
    let _mid_work = body.uninterrupted();
    let outcome = work().await;
    body.close_window().await?;
    body.pause(2).await.and(outcome)
}

fn offers(body: &Body, slot: u16, item: Name) -> bool {
    body.world().inventory.window_slot(slot).is_some_and(|stack| stack.name == item)
}

fn not_offered(item: Name) -> ToolError {
    ToolError::failed(words!("not-offered", item = item))
}

/// Turns `count` of a stone into one of its shapes.
pub(super) async fn cut(body: &Body, job: &mut Job, (stone, count): (Name, u32), shape: Name) -> Outcome {
    const RESULT: u16 = 1;
    let kept = body.count(&[stone]).saturating_sub(count);
    let cut_a_stack = async || {
        let batch = body.count(&[stone]).saturating_sub(kept).min(64);
        body.load(&[(stone, vec![(0, batch)])]).await?;
        // The order of the buttons is the server's own, so the bot presses each until it sees the shape.
        for button in 0..MOST_SHAPES {
            body.press_button(button).await?;
            if offers(body, RESULT, shape) {
                return body.unload([RESULT]).await;
            }
        }
        Err(not_offered(shape))
    };
    while body.count(&[stone]) > kept {
        let before = body.count(&[stone]);
        at(body, job, Station::Stonecutter, &cut_a_stack).await?;
        if body.count(&[stone]) >= before {
            return Err(ToolError::failed(words!("pockets-full")));
        }
    }
    Ok(())
}

/// `parts` are the template, the base and the addition.
pub(super) async fn smith(body: &Body, job: &mut Job, parts: &[(Name, u32)], item: Name, count: u32) -> Outcome {
    const RESULT: u16 = 3;
    let loads: Vec<_> = parts.iter().zip(0..).map(|((part, _), slot)| (*part, vec![(slot, 1)])).collect();
    let forge = async || {
        body.load(&loads).await?;
        if !body.wait_for(ANSWER_TICKS, |_| offers(body, RESULT, item)).await? {
            return Err(not_offered(item));
        }
        body.take_once(RESULT).await
    };
    for _ in 0..count {
        at(body, job, Station::SmithingTable, &forge).await?;
    }
    Ok(())
}

/// An item in the pockets, and maybe words that say which.
pub(crate) struct Choice {
    pub(crate) items: Vec<Name>,
    pub(crate) with: Option<String>,
}

impl Choice {
    /// The stack that ranks highest, other than the one in the slot `taken`.
    fn find<R: Ord>(&self, body: &Body, taken: Option<u16>, rank: impl Fn(&Stack) -> R) -> Outcome<(u16, Stack)> {
        let inventory = body.world().inventory.clone();
        let fits = |(slot, stack): &(u16, Stack)| {
            Some(*slot) != taken
                && self.items.contains(&stack.name)
                && self.with.as_ref().is_none_or(|words| mentions(inventory.describe(stack), words))
        };
        let best = inventory.pockets().filter(fits).max_by_key(|(_, stack)| rank(stack));
        best.ok_or_else(|| ToolError::failed(words!("none-that-fits", item = data::label(&self.items))))
    }
}

/// What came of the work, and its cost in levels.
pub(crate) struct Worked {
    pub(crate) item: Stack,
    pub(crate) description: String,
    pub(crate) levels: u32,
}

fn too_few_levels(body: &Body, needed: u32) -> ToolError {
    ToolError::failed(words!("too-few-levels", needed = needed, level = body.me().level))
}

/// Mends, combines or names an item.
pub(crate) async fn anvil(
    body: &Body,
    job: &mut Job,
    base: &Choice,
    addition: Option<&Choice>,
    name: Option<&str>,
) -> Outcome<Worked> {
    const RESULT: u16 = 2;
    body.pocket(&base.items, 1).await?;
    let pick = || {
        let first = base.find(body, None, |stack| (stack.is_special, stack.damage))?;
        let second =
            addition.map(|addition| addition.find(body, Some(first.0), |stack| (!stack.is_special, stack.count)));
        Ok::<_, ToolError>((first, second.transpose()?))
    };
    let (_, second) = pick()?;
    if let Some((_, stack)) = second {
        body.ask_to_part_with(&[stack.name], 1, Recipient::Block(body.me().cell())).await?;
    }
    let hammer = async || {
        let ((pocket, stack), second) = pick()?;
        let description = body.world().inventory.describe(&stack).to_owned();
        body.load_from(pocket, 0, 1).await?;
        if let Some((pocket, stack)) = second {
            body.load_from(pocket, 1, stack.count).await?;
        }
        // The game's client types an item's present name for it. With none typed, the anvil would take the name off.
        let present = description.strip_prefix('"').and_then(|rest| rest.split_once('"')).map(|(name, _)| name);
        if let Some(name) = name.or(present) {
            body.type_name(name).await?;
        }
        body.wait_for(ANSWER_TICKS, |world| world.inventory.window_slot(RESULT).is_some()).await?;
        let levels = body.window()?.gauges[0].max(0) as u32;
        let Some(item) = body.world().inventory.window_slot(RESULT) else {
            return Err(if levels >= TOO_EXPENSIVE {
                ToolError::failed(words!("too-expensive"))
            } else {
                ToolError::failed(words!("anvil-refuses"))
            });
        };
        if body.me().level < levels && !body.is_creative() {
            return Err(too_few_levels(body, levels));
        }
        let description = body.world().inventory.describe(&item).to_owned();
        let count = |world: &Session| world.inventory.pockets().filter(|(_, stack)| *stack == item).count();
        let had = count(&body.world());
        // The anvil may break with this blow, which shuts its window.
        let taken = body.unload([RESULT]).await;
        if !body.wait_for(ANSWER_TICKS, |world| count(world) > had).await? {
            return taken.and(Err(not_offered(item.name)));
        }
        Ok(Worked { item, description, levels })
    };
    at(body, job, Station::Anvil, hammer).await
}

/// Takes the table's offer `choice`, from 1 to 3, or else the best that the bot can pay for.
pub(crate) async fn enchant(body: &Body, job: &mut Job, item: &Choice, choice: Option<u32>) -> Outcome<Worked> {
    body.pocket(&item.items, 1).await?;
    item.find(body, None, |_| ())?;
    let lapis = body.count(&["lapis_lazuli"]).min(3);
    if lapis < choice.unwrap_or(1) {
        return Err(body.lacking(&["lapis_lazuli"], choice.unwrap_or(1)));
    }
    let cast = async || {
        let (pocket, plain) = item.find(body, None, |stack| !stack.is_special)?;
        body.load_from(pocket, 0, 1).await?;
        body.load(&[("lapis_lazuli", vec![(1, lapis)])]).await?;
        let cost = |offer: u32| body.window().map_or(0, |window| window.gauges[offer as usize - 1].max(0) as u32);
        if !body.wait_for(ANSWER_TICKS, |_| (1..=3).any(|offer| cost(offer) > 0)).await? {
            return Err(ToolError::failed(words!("table-offers-nothing", item = plain.name)));
        }
        let mut offers = choice.map_or(1..=lapis, |choice| choice..=choice).filter(|offer| cost(*offer) > 0);
        let needed = |offer: u32| cost(offer).max(offer);
        let cheapest = offers.clone().next().map_or(1, needed);
        let offer =
            offers.rfind(|offer| needed(*offer) <= body.me().level).ok_or_else(|| too_few_levels(body, cheapest))?;
        body.press_button(offer - 1).await?;
        let enchanted = |world: &Session| world.inventory.window_slot(0).filter(|stack| stack.variant != plain.variant);
        body.wait_for(ANSWER_TICKS, |world| enchanted(world).is_some()).await?;
        let item = enchanted(&body.world()).ok_or_else(|| not_offered(plain.name))?;
        let description = body.world().inventory.describe(&item).to_owned();
        body.unload([0, 1]).await?;
        Ok(Worked { item, description, levels: offer })
    };
    at(body, job, Station::EnchantingTable, cast).await
}
