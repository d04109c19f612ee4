//! The small actions beneath the script API. The model does not see them.

use std::time::Instant;

use azalea::{WalkDirection, core::direction::Direction};
use echo_tools::{BlockPos, NoInput, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    At, Done, acting, done, minutes,
    moving::{Arrival, Destination},
    reading, within,
};
use crate::{
    Bot,
    act::{Act, Keys, Outcome, Piece, Way, Wear},
    data,
    path::Goal,
    sense::{Seen, cell_out},
};

/// A minute of ticks.
const MOST_TICKS: u32 = 1200;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let spec = |name: &'static str, manual: &'static str| {
        Spec::acting(name, manual).only(&[Surface::Script]).deadline(minutes(10))
    };
    vec![
        acting(spec("act_goto_xz", "Walks to a column, at any height."), bot, goto_xz),
        acting(spec("act_reach", "Walks until a block is in reach."), bot, reach),
        acting(spec("act_goto_entity", "Walks to an entity."), bot, goto_entity),
        acting(
            spec("act_place_against", "Places the held block against a face of the block at x, y, z."),
            bot,
            place_against,
        ),
        acting(spec("act_equip", "Puts an item in a hand, or wears it."), bot, equip),
        acting(spec("act_attack_entity", "Strikes an entity once, walking up to it if need be."), bot, attack_entity),
        acting(spec("act_look_at", "Looks at a point."), bot, look_at),
        acting(spec("act_use_item", "Starts using the held item."), bot, use_item),
        acting(spec("act_release_item", "Stops using the held item."), bot, release_item),
        acting(spec("act_jump", "Jumps once."), bot, jump),
        acting(spec("act_move", "Holds a movement key for some ticks."), bot, hold_key),
        acting(spec("act_wait_ticks", "Waits for some ticks."), bot, wait_ticks),
        reading(
            Spec::reading("act_plan_path", "Plans a walk without taking it.").only(&[Surface::Script]),
            bot,
            plan_path,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Column {
    x: f64,
    z: f64,
    range: Option<f64>,
}

async fn goto_xz(act: Act, Column { x, z, range }: Column) -> Outcome<Arrival> {
    let range = within("range", range.unwrap_or(1.0), 0.0, 256.0)?;
    act.walk(&Goal::Column(At { x, y: 0.0, z }.point()?, range)).await?;
    act.arrive("").await
}

async fn reach(act: Act, at: At) -> Outcome<Arrival> {
    let cell = at.cell()?;
    let is_there = act.terrain().state(cell).is_some_and(|state| !state.is_air());
    act.walk(&if is_there { Goal::Reach(cell, 5.0) } else { Goal::Near(cell.center_bottom(), 3.0) }).await?;
    act.arrive("").await
}

#[derive(Deserialize, JsonSchema)]
struct Whom {
    entity: i32,
    range: Option<f64>,
}

impl Act {
    fn entity(&self, id: i32) -> Outcome<Seen> {
        let seen = self.see().entities.get(id).filter(|seen| !seen.dead).cloned();
        seen.ok_or_else(|| ToolError::failed(format!("No other entity with the id {id} is in sight.")))
    }
}

async fn goto_entity(act: Act, Whom { entity, range }: Whom) -> Outcome<Arrival> {
    let range = within("range", range.unwrap_or(2.0), 0.0, 256.0)?.max(1.0);
    if act.entity(entity)?.item.is_some() && range <= 1.0 {
        act.fetch(entity, Way::Walk).await?;
    } else {
        act.approach(entity, range, Way::Walk).await?;
    }
    act.arrive("").await
}

async fn attack_entity(act: Act, Whom { entity, .. }: Whom) -> Outcome<Done> {
    let seen = act.entity(entity)?;
    act.clear_target(&seen).await?;
    while !act.strike(entity).await? {
        act.approach(entity, 2.0, Way::Walk).await?;
        act.tick().await?;
    }
    done(format!("I struck the {}.", seen.label()))
}

#[derive(Deserialize, JsonSchema)]
struct Against {
    #[serde(flatten)]
    at: At,
    face: At,
}

async fn place_against(act: Act, Against { at, face }: Against) -> Outcome<Done> {
    let (support, normal) = (at.cell()?, face.point()?);
    let face = Direction::nearest(normal);
    if face.normal_vec3() != normal {
        return Err(ToolError::invalid("face must be one step along one axis, such as {x: 0, y: 1, z: 0}."));
    }
    let held = act.see().inventory.held().and_then(|stack| Some((stack.name, stack.facts()?.places?)));
    let (item, block) =
        held.ok_or_else(|| ToolError::failed("I hold nothing that can be placed. Equip a block first."))?;
    let piece = Piece { item, face: Some(face), ..Piece::plain(support + face.normal(), block) };
    piece.check_place(&act.terrain())?;
    if act.go_place(&piece, Way::Walk).await.is_err() {
        // A script cannot know which faces are in view, and most blocks come out the same from any.
        act.check()?;
        act.go_place(&Piece { face: None, ..piece }, Way::Walk).await?;
    }
    done(format!("I placed {block}."))
}

#[derive(Deserialize, JsonSchema)]
struct Equipment {
    item: String,
    destination: Option<Wear>,
}

async fn equip(act: Act, Equipment { item, destination }: Equipment) -> Outcome<Done> {
    let name = act.equip(&data::resolve_item(&item)?, destination.unwrap_or(Wear::Hand)).await?;
    done(format!("I equipped the {name}."))
}

async fn look_at(act: Act, at: At) -> Outcome<Done> {
    act.look_at(at.point()?);
    act.tick().await?;
    done("I am looking there.")
}

#[derive(Deserialize, JsonSchema)]
struct Hand {
    off_hand: Option<bool>,
}

async fn use_item(act: Act, Hand { off_hand }: Hand) -> Outcome<Done> {
    act.use_item(off_hand.unwrap_or(false), true);
    act.tick().await?;
    done("I pressed the use key.")
}

async fn release_item(act: Act, _: NoInput) -> Outcome<Done> {
    act.release_item();
    act.tick().await?;
    done("I released the use key.")
}

async fn jump(act: Act, _: NoInput) -> Outcome<Done> {
    act.wait_for(20, |session| session.me.on_ground).await?;
    act.press(Keys { jump: true, ..Keys::default() });
    let left_ground = act.wait_for(12, |session| !session.me.on_ground).await?;
    if left_ground { done("I jumped.") } else { Err(ToolError::failed("I cannot jump here.")) }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Heading {
    Forward,
    Back,
    Left,
    Right,
}

#[derive(Deserialize, JsonSchema)]
struct Stroke {
    direction: Heading,
    ticks: u32,
    sprint: Option<bool>,
    jump: Option<bool>,
    sneak: Option<bool>,
}

async fn hold_key(act: Act, stroke: Stroke) -> Outcome<Arrival> {
    let walk = match stroke.direction {
        Heading::Forward => WalkDirection::Forward,
        Heading::Back => WalkDirection::Backward,
        // azalea 0.16 has these two the wrong way round.
        Heading::Left => WalkDirection::Right,
        Heading::Right => WalkDirection::Left,
    };
    let [sprint, jump, sneak] = [stroke.sprint, stroke.jump, stroke.sneak].map(Option::unwrap_or_default);
    for _ in 0..within("ticks", stroke.ticks, 1, MOST_TICKS)? {
        act.press(Keys { walk, sprint, jump, sneak });
        act.tick().await?;
        act.heed().await?;
    }
    act.arrive("").await
}

#[derive(Deserialize, JsonSchema)]
struct Pause {
    ticks: u32,
}

async fn wait_ticks(act: Act, Pause { ticks }: Pause) -> Outcome<Done> {
    act.pause(within("ticks", ticks, 0, MOST_TICKS)?).await?;
    done(format!("I waited {ticks} ticks."))
}

#[derive(Serialize, JsonSchema)]
struct Planned {
    found: bool,
    /// To the goal, or as near as the search got.
    path: Vec<BlockPos>,
    /// In blocks of walking.
    cost: f64,
    milliseconds: f64,
}

fn plan_path(bot: &Bot, destination: Destination) -> Outcome<Planned> {
    let started = Instant::now();
    let route = bot.route_to(&destination.goal()?)?;
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    let path = route.cells.into_iter().map(cell_out).collect();
    Ok(Planned { found: route.complete, path, cost: f64::from(route.cost) / 10.0, milliseconds })
}
