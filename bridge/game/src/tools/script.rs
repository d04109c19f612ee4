//! The small actions beneath the script API. The model does not see them.

use std::time::Instant;

use azalea::{WalkDirection, core::direction::Direction};
use echo_tools::{BlockPos, ErrorKind, NoInput, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    At, Done, acting, done, minutes,
    moving::{Arrival, Destination, arrive_here, walk_for, walk_to},
    reading, within,
};
use crate::{
    Bot,
    body::{Body, Keys, Outcome},
    data,
    rules::{footing::Stance, gear::Wear, placement::Piece, property::Reason},
    search::{Ending, Goal},
    tasks::{drops::fetch, place::go_place},
    travel::{Walk, approach, plain_route},
    world::{Entity, Session, cell_out},
};

/// A minute of ticks.
const MOST_TICKS: u32 = 1200;
/// How long the server has to show that a blow landed.
const BLOW_TICKS: u32 = 20;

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
    plain: Option<bool>,
}

async fn goto_xz(body: &Body, Column { x, z, range, plain }: Column) -> Outcome<Arrival> {
    let range = within("range", range.unwrap_or(1.0), 0.0, 256.0)?;
    walk_to(body, &Goal::Column(At { x, y: 0.0, z }.point()?, range), walk_for(plain)).await?;
    arrive_here(body).await
}

#[derive(Deserialize, JsonSchema)]
struct ToReach {
    #[serde(flatten)]
    at: At,
    plain: Option<bool>,
}

async fn reach(body: &Body, ToReach { at, plain }: ToReach) -> Outcome<Arrival> {
    let cell = at.cell()?;
    let is_there = body.terrain().state(cell).is_some_and(|state| !state.is_air());
    let goal = if is_there { Goal::Reach(cell, 5.0) } else { Goal::Near(cell.center_bottom(), 3.0) };
    walk_to(body, &goal, walk_for(plain)).await?;
    arrive_here(body).await
}

#[derive(Deserialize, JsonSchema)]
struct Whom {
    entity: i32,
    range: Option<f64>,
    plain: Option<bool>,
}

fn entity_in_sight(body: &Body, id: i32) -> Outcome<Entity> {
    let entity = body.world().entities.living(id).cloned();
    entity.ok_or_else(|| ToolError::failed(format!("No other entity with the id {id} is in sight.")))
}

async fn goto_entity(body: &Body, Whom { entity, range, plain }: Whom) -> Outcome<Arrival> {
    let range = within("range", range.unwrap_or(2.0), 0.0, 256.0)?.max(1.0);
    if entity_in_sight(body, entity)?.item.is_some() && range <= 1.0 {
        if !fetch(body, entity, Walk::Plain).await? {
            return Err(ToolError::failed("I could not pick up that item: it is out of reach, or I have no room."));
        }
    } else {
        approach(body, entity, range, walk_for(plain)).await?;
    }
    arrive_here(body).await
}

#[derive(Deserialize, JsonSchema)]
struct Victim {
    entity: i32,
}

async fn attack_entity(body: &Body, Victim { entity }: Victim) -> Outcome<Done> {
    let target = entity_in_sight(body, entity)?;
    body.ask_to_attack(&target, Reason::Order).await?;
    let since = body.now();
    let is_hurt = |world: &Session| {
        let blow = world.entities.last_known(entity).and_then(|target| target.last_blow);
        blow.is_some_and(|blow| blow.attacker == world.me.id && blow.tick > since)
    };
    // The defending reflex may strike it first.
    while !is_hurt(&body.world()) && !body.strike(entity, Reason::Order).await? {
        if !is_hurt(&body.world()) {
            approach(body, entity, 2.0, Walk::Plain).await?;
            body.tick().await?;
        }
    }
    if !body.wait_for(BLOW_TICKS, is_hurt).await? {
        return Err(ToolError::failed(format!("I swung at the {}, and the server showed no harm.", target.label())));
    }
    done(format!("I struck the {}.", target.label()))
}

#[derive(Deserialize, JsonSchema)]
struct Against {
    #[serde(flatten)]
    at: At,
    face: At,
}

async fn place_against(body: &Body, Against { at, face }: Against) -> Outcome<Done> {
    let support = at.cell()?;
    let normal = face.point()?;
    let face = Direction::nearest(normal);
    if face.normal_vec3() != normal {
        return Err(ToolError::invalid("face must be one step along one axis, such as {x: 0, y: 1, z: 0}."));
    }
    let held = body.world().inventory.held().and_then(|stack| Some((stack.name, stack.facts()?.places?)));
    let (item, block) =
        held.ok_or_else(|| ToolError::failed("I hold nothing that can be placed. Equip a block first."))?;
    let piece = Piece { item, face: Some(face), ..Piece::plain(support + face.normal(), block) };
    piece.check_place(&body.terrain())?;
    match go_place(body, &piece, Walk::Plain).await {
        // A script cannot know which faces are in view, and most blocks come out the same from any.
        Err(error) if error.kind == ErrorKind::Failed => {
            go_place(body, &Piece { face: None, ..piece }, Walk::Plain).await?
        }
        outcome => outcome?,
    }
    done(format!("I placed {block}."))
}

#[derive(Deserialize, JsonSchema)]
struct Equipment {
    item: String,
    destination: Option<Wear>,
}

async fn equip(body: &Body, Equipment { item, destination }: Equipment) -> Outcome<Done> {
    let name = body.equip(&data::resolve_item(&item)?, destination.unwrap_or(Wear::Hand)).await?;
    done(format!("I equipped the {name}."))
}

async fn look_at(body: &Body, at: At) -> Outcome<Done> {
    body.look_at(at.point()?);
    body.tick().await?;
    done("I am looking there.")
}

#[derive(Deserialize, JsonSchema)]
struct Hand {
    off_hand: Option<bool>,
}

async fn use_item(body: &Body, Hand { off_hand }: Hand) -> Outcome<Done> {
    body.start_using(off_hand.unwrap_or(false)).await?;
    done("I pressed the use key.")
}

async fn release_item(body: &Body, _: NoInput) -> Outcome<Done> {
    body.stop_using();
    body.tick().await?;
    done("I released the use key.")
}

async fn jump(body: &Body, _: NoInput) -> Outcome<Done> {
    body.wait_for(20, |world| world.me.on_ground).await?;
    body.press(Keys { jump: true, ..Keys::default() });
    let left_ground = body.wait_for(12, |world| !world.me.on_ground).await?;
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

async fn hold_key(body: &Body, stroke: Stroke) -> Outcome<Arrival> {
    let walk = match stroke.direction {
        Heading::Forward => WalkDirection::Forward,
        Heading::Back => WalkDirection::Backward,
        // azalea 0.16 has these two the wrong way round.
        Heading::Left => WalkDirection::Right,
        Heading::Right => WalkDirection::Left,
    };
    let [sprint, jump, sneak] = [stroke.sprint, stroke.jump, stroke.sneak].map(Option::unwrap_or_default);
    for _ in 0..within("ticks", stroke.ticks, 1, MOST_TICKS)? {
        body.press(Keys { walk, sprint, jump, sneak });
        body.tick().await?;
    }
    arrive_here(body).await
}

#[derive(Deserialize, JsonSchema)]
struct Pause {
    ticks: u32,
}

async fn wait_ticks(body: &Body, Pause { ticks }: Pause) -> Outcome<Done> {
    body.pause(within("ticks", ticks, 0, MOST_TICKS)?).await?;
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
    let (terrain, start) = bot.online().map(|world| (world.terrain.clone(), Stance::of(&world)))?;
    let route = plain_route(terrain, start, &destination.goal()?);
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    let path = [start.cell].into_iter().chain(route.steps.iter().map(|step| step.to.cell)).map(cell_out).collect();
    Ok(Planned { found: route.ending == Ending::Goal, path, cost: f64::from(route.cost) / 10.0, milliseconds })
}
