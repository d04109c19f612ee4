//! The groups in which tools are offered, so that a request need not list them all.

use std::borrow::Cow;

use crate::Tool;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: Cow<'static, str>,
    /// Words of a request that call for the group, apart by spaces. The words of its tools' names count too.
    pub cues: Cow<'static, str>,
}

impl Group {
    /// What every request lists. Each tool here costs a small model much of its context.
    pub const CORE: Self = Self::fixed("core", "");
    pub const LOOK: Self = Self::fixed(
        "look",
        "see where near nearest nearby closest search spot locate health hungry carry pocket need ingredient 看 哪 找 背包 配方",
    );
    pub const MOVE: Self = Self::fixed(
        "move",
        "walk run stand coordinates along with stay bed night ride boat portal explore 走 跟 坐标 睡",
    );
    pub const FIGHT: Self = Self::fixed(
        "fight",
        "kill slay hunt hit defend protect danger monster mob zombie skeleton spider creeper 打 杀 保护 怪 僵尸",
    );
    pub const GATHER: Self =
        Self::fixed("gather", "mine chop cut gather make cook bake furnace ore 挖 砍 采 做 合成 烧");
    pub const ITEMS: Self = Self::fixed(
        "items",
        "hold wear armour armor helmet boots food hungry throw store stash put take barrel 拿 穿 吃 扔 箱 存 放",
    );
    pub const BUILD: Self = Self::fixed(
        "build",
        "house hut wall tower pillar column floor roof bridge platform shelter put set break remove clear door lever \
         button open close 建 盖 造 墙 房 放 拆 门",
    );
    pub const FARM: Self = Self::fixed(
        "farm",
        "harvest plant sow crop wheat carrot potato seed field animal cow sheep pig chicken 农 种 收 麦 牛 羊",
    );
    pub const MEMORY: Self = Self::fixed(
        "memory",
        "note memory told said earlier yesterday favourite favorite know name call mark home base spot 记 忘 家",
    );
    pub const SCRIPTS: Self = Self::fixed("scripts", "javascript code program each every repeat loop 脚本 技能");
    pub const JOBS: Self = Self::fixed(
        "jobs",
        "when whenever every always dusk dawn dark later queue pause resume cancel wait instead busy goal 每 停 等 计划",
    );
    pub const TALK: Self = Self::fixed("talk", "tell whisper announce greet command message 告诉 说");
    pub const TEAM: Self = Self::fixed("team", "teammate together both split ask 队友 一起");
    /// For a tool that names no group. Only its own name calls for it.
    pub const OTHER: Self = Self::fixed("other", "");

    const fn fixed(name: &'static str, cues: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), cues: Cow::Borrowed(cues) }
    }

    pub fn new(name: impl Into<String>, cues: impl Into<String>) -> Self {
        Self { name: name.into().into(), cues: cues.into().into() }
    }

    /// Puts in this group those of the tools that name none.
    pub fn of(self, tools: impl IntoIterator<Item = Tool>) -> Vec<Tool> {
        let mut tools: Vec<_> = tools.into_iter().collect();
        for tool in tools.iter_mut().filter(|tool| tool.spec.group == Self::OTHER) {
            tool.spec.group = self.clone();
        }
        tools
    }
}
