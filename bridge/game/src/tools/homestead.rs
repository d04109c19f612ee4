//! Fields, animals, fishing, light, mines, a night's shelter, boats and portals.

use azalea::entity::{LookDirection, view_vector};
use echo_tools::{Group, NoInput, Spec, Tool, ToolError, words};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{At, Done, MaybeAt, acting, count_of, done, minutes, within};
use crate::{
    Bot,
    body::{Body, Outcome, unloaded},
    data::{self, Stock},
    rules::{
        crops,
        portal::{CORNERS, OBSIDIAN, SCAFFOLD},
        property::Reason,
        stock::listed,
    },
    tasks::{self, Job, animals, field, herding, lighting, portal, shelter},
    world::{Side, Traits, shown},
};

const MOST_PLANTS: u32 = 256;
const MOST_ANIMALS: u32 = 32;
const WIDEST_LIGHTING: u32 = 48;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let farming = "Harvests and replants the ripe crops nearby, cane and melons too, and sows bare farmland.";
    let planting = "Plants count of a carried seed, cane or sapling near x, y, z or here. Tills with a carried hoe.";
    let tending = "Breeds, shears, milks or tames animals of a kind, with what is carried. lure (with food) and lead \
                   (with leads) bring them to x, y, z, or to whoever asked.";
    let lighting = "Places carried torches until no monster can appear within radius (default 16).";
    let mining = "Digs a lit stair down to the height y, and stays at the bottom.";
    let crossing = "Goes through the nearest Nether portal. With build: true, gets what it takes, builds one and lights it instead.";
    let long = |name: &'static str, manual: &'static str| Spec::acting(name, manual).deadline(minutes(30));
    vec![
        acting(Spec::acting("farm", farming).deadline(minutes(15)), bot, farm),
        acting(long("plant", planting), bot, plant),
        acting(long("tend_animals", tending), bot, tend),
        acting(long("fish", "Fishes with a carried rod until count things are caught."), bot, fish),
        acting(long("light_area", lighting).group(Group::BUILD), bot, light_area),
        acting(long("dig_mine", mining).group(Group::GATHER).destructive(), bot, dig_mine),
        acting(
            Spec::acting("dig_in", "Shuts itself in a hole until morning or the next job.").group(Group::FIGHT),
            bot,
            dig_in,
        ),
        acting(
            long("sail", "Goes to x, z by water in a carried boat, and walks the rest.").group(Group::MOVE),
            bot,
            sail,
        ),
        acting(Spec::acting("portal", crossing).group(Group::MOVE).deadline(minutes(120)), bot, use_portal),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Husbandry {
    /// First ripen crops with carried bone meal.
    bone_meal: Option<bool>,
}

async fn farm(body: &Body, Husbandry { bone_meal }: Husbandry) -> Outcome<Done> {
    done(tasks::farm::farm(body, bone_meal == Some(true)).await?)
}

#[derive(Deserialize, JsonSchema)]
struct Sowing {
    crop: String,
    /// Without it, every seed carried.
    count: Option<u32>,
    #[serde(flatten)]
    at: MaybeAt,
}

async fn plant(body: &Body, sowing: Sowing) -> Outcome<Done> {
    let named = data::resolve_item(&sowing.crop)?;
    let crop = named.iter().rev().filter_map(|item| crops::named(item)).max_by_key(|crop| body.count(&[crop.seed]));
    let crop = crop.ok_or_else(|| ToolError::invalid(words!("not-a-crop", item = data::label(&named))))?;
    let count = sowing.count.unwrap_or(body.count(&[crop.seed]).clamp(1, MOST_PLANTS));
    within("count", count, 1, MOST_PLANTS)?;
    let centre = sowing.at.cell()?.unwrap_or(body.me().cell());
    let mut planted = Vec::new();
    let outcome = field::plant(body, crop, count, centre, Reason::Order, &mut planted).await;
    let Some(first) = planted.first() else { return outcome.and(Err(body.lacking(&[crop.seed], count))) };
    let account = words!("planted", count = planted.len(), seed = crop.seed, at = shown(*first));
    outcome.map_err(|error| error.and(&account))?;
    done(account)
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Care {
    Breed,
    Shear,
    Milk,
    Tame,
    Lure,
    Lead,
}

#[derive(Deserialize, JsonSchema)]
struct Tending {
    action: Care,
    animal: String,
    /// Young, fleeces, buckets or animals. Without it 1, or every sheep.
    count: Option<u32>,
    #[serde(flatten)]
    to: MaybeAt,
}

async fn tend(body: &Body, Tending { action, animal, count, to }: Tending) -> Outcome<Done> {
    let kinds = data::resolve_mob(&animal)?;
    let kind = data::label(&kinds);
    let count =
        within("count", count.unwrap_or(if action == Care::Shear { MOST_ANIMALS } else { 1 }), 1, MOST_ANIMALS)?;
    let only = |suitable: &[&str]| match kinds.iter().any(|kind| suitable.contains(kind)) {
        true => Ok(()),
        false => Err(ToolError::invalid(words!("wrong-animal", kind = &kind))),
    };
    let before = body.world().inventory.stock();
    done(match action {
        Care::Breed => words!("bred", kind = kind, born = animals::breed(body, &kinds, count).await?),
        Care::Shear => {
            only(&["sheep"])?;
            let shorn = animals::shear(body, count).await?;
            words!("sheared", shorn = shorn, items = listed(&gained_since(body, &before)))
        }
        Care::Milk => {
            only(&["cow", "mooshroom", "goat"])?;
            animals::collect_from(body, &kinds, "bucket", &["milk_bucket"], count, Reason::Order).await?;
            words!("gained", items = listed(&gained_since(body, &before)))
        }
        Care::Tame => words!("tamed", kind = kind, at = shown(animals::tame(body, &kinds).await?.position)),
        Care::Lure | Care::Lead => {
            let asker = body.asker().and_then(|name| body.world().player(name).map(|player| player.position));
            let to = to.cell()?.map(|cell| cell.center_bottom()).or(asker).unwrap_or(body.me().position);
            let arrived = herding::bring(body, &kinds, count, to, action == Care::Lead).await?;
            words!("herded", arrived = arrived, kind = kind, at = shown(to))
        }
    })
}

pub(super) fn gained_since(body: &Body, before: &Stock) -> Stock {
    let mut gained = body.world().inventory.stock();
    gained.iter_mut().for_each(|(item, count)| *count = count.saturating_sub(before.get(item).copied().unwrap_or(0)));
    gained.retain(|_, count| *count > 0);
    gained
}

#[derive(Deserialize, JsonSchema)]
struct Catch {
    count: Option<u32>,
}

async fn fish(body: &Body, Catch { count }: Catch) -> Outcome<Done> {
    let count = count_of(count)?;
    let before = body.world().inventory.stock();
    let outcome = tasks::fish::fish(body, &mut Job::begin(body), &|catches| catches >= count).await;
    let account = words!("caught", items = listed(&gained_since(body, &before)));
    outcome.map_err(|error| error.and(&account))?;
    done(account)
}

#[derive(Deserialize, JsonSchema)]
struct Area {
    radius: Option<u32>,
    #[serde(flatten)]
    centre: MaybeAt,
}

async fn light_area(body: &Body, Area { radius, centre }: Area) -> Outcome<Done> {
    let radius = within("radius", radius.unwrap_or(16), 1, WIDEST_LIGHTING)?;
    let centre = centre.cell()?.unwrap_or(body.me().cell());
    if body.terrain().state(centre).is_none() {
        return Err(unloaded(centre));
    }
    let lighting::Lit { torches, dark } = lighting::light_area(body, centre, radius).await?;
    if dark == 0 {
        return done(words!("lit", torches = torches, radius = radius));
    }
    let account = words!("partly-lit", torches = torches, dark = dark);
    let cause = if body.count(&["torch"]) == 0 {
        body.lacking(&["torch"], 1)
    } else {
        ToolError::failed(words!("rest-out-of-reach"))
    };
    Err(ToolError::failed(account.and(cause.words)))
}

#[derive(Deserialize, JsonSchema)]
struct Depth {
    y: i32,
}

async fn dig_mine(body: &Body, Depth { y }: Depth) -> Outcome<Done> {
    let me = body.me();
    // Bedrock reaches five blocks up from the bottom of the world.
    let depth = within("y", y, body.terrain().heights().start + 5, me.cell().y - 1)?;
    let ahead = view_vector(LookDirection::new(me.yaw, 0.0));
    let alignment = |side: &Side| (side.step().to_vec3_floored().dot(ahead) * 100.0) as i32;
    let heading = Side::ALL.into_iter().max_by_key(alignment).unwrap_or(Side::East);
    let outcome = tasks::mine::dig_stair(body, &Job::begin(body), depth, heading).await;
    let account = words!("stair-dug", top = shown(me.cell()), at = shown(body.me().cell()));
    outcome.map_err(|error| if body.me().cell().y < me.cell().y { error.and(&account) } else { error })?;
    done(account)
}

async fn dig_in(body: &Body, _: NoInput) -> Outcome<Done> {
    if !shelter::is_dark(&body.world()) {
        return Err(ToolError::failed(words!("no-shelter-by-day")));
    }
    let begun = || body.notes().shelter.filter(|lid| shelter::is_inside(body, *lid));
    let lid = body.resuming(async || match begun() {
        Some(lid) if body.terrain().is(lid, Traits::SOLID) => Ok(lid),
        Some(lid) => shelter::finish(body, lid).await.map(|()| lid),
        None => shelter::dig_in(body).await,
    });
    done(words!("dug-in", at = shown(lid.await?)))
}

#[derive(Deserialize, JsonSchema)]
struct Harbour {
    x: f64,
    z: f64,
}

async fn sail(body: &Body, Harbour { x, z }: Harbour) -> Outcome<Done> {
    let to = At { x, y: body.me().position.y, z }.point()?;
    let rowed = tasks::sail::sail(body, to).await?;
    let account = words!("rowed", rowed = rowed);
    tasks::sail::go_ashore(body, to).await.map_err(|error| error.and(&account))?;
    done(account.and(words!("landed", at = shown(body.me().position))))
}

#[derive(Deserialize, JsonSchema)]
struct Passage {
    build: Option<bool>,
}

async fn use_portal(body: &Body, Passage { build }: Passage) -> Outcome<Done> {
    if build != Some(true) {
        portal::cross(body).await?;
        let dimension = body.world().dimension.clone();
        return done(words!("crossed", dimension = dimension, at = shown(body.me().position)));
    }
    let mut job = Job::begin(body);
    // Getting one part may use up another, so the cheapest comes last.
    for (item, count) in [("flint_and_steel", 1), ("obsidian", OBSIDIAN), ("cobblestone", CORNERS + SCAFFOLD)] {
        if body.is_creative() && body.count(&[item]) < count {
            body.take_from_creative(item, count).await?;
        }
        tasks::obtain::obtain(body, &mut job, &[item], count).await?;
    }
    done(words!("portal-built", at = shown(portal::build_and_light(body).await?)))
}
