//! The ways of giving each built-in order. The first phrase that fits the whole line wins.
//!
//! A named group becomes the tool's argument of that name, and `yes_NAME` or `no_NAME` sets that argument to true or
//! false. `#` is a count and `@` a position. `%that` is the position of the block that the speaker looks at, `%there`
//! of the space in front of it, and `%here` of their feet.

pub(super) const COUNT: &str =
    r"(?:(?P<count>\d{1,4}|an?|one|two|three|four|five|six|seven|eight|nine|ten|a stack of) )?(?:the |some |your )?";
pub(super) const COUNT_ZH: &str = r"\s*(?:(?P<count>\d{1,4}|[一两二三四五六七八九十]|一组)\s*[个块根把张只件]?)?\s*";
pub(super) const AT: &str = r"\(?(?P<x>-?\d{1,8})[ ,，]+(?P<y>-?\d{1,4})[ ,，]+(?P<z>-?\d{1,8})\)?";

/// Orders that the companion carries out itself.
pub(super) const OWN: &[(&str, &str)] = &[
    ("stop", "stop|halt|stop it|stop that|stop following(?: me)?|停|停下|停止|别跟着我"),
    ("stay", "stay(?: here| there| put)?|wait (?:here|there)|别动|待在这里|呆在这里|留在这里|在这里?等着?"),
    ("help", "help|orders|帮助"),
    ("status", "status|what are you doing|what are you up to|状态|你在(?:做|干)什么"),
    ("jobs", "jobs|queue|list (?:your |the )?(?:jobs|queue)|what(?:'s| is) next|任务|任务列表|队列"),
    ("pause", "pause|pause (?:it|that)|hold on|hang on|wait|wait a (?:moment|second|sec|minute)|暂停|等一下|等等"),
    ("resume", r"(?:resume|continue|carry on|keep going|继续)(?:(?: job |任务\s*| )(?P<number>\d{1,2}))?"),
    ("cancel", r"(?:cancel|cancel (?:it|that)|never ?mind|取消|算了)(?:(?: job |任务\s*| )(?P<number>\d{1,2}))?"),
    ("cancel_all", "cancel (?:all|everything)|clear (?:the |your )?(?:queue|jobs)|全部取消|清空队列"),
    ("identify", "what(?:'s| is) (?:this|that)(?: block| thing)?|what am i looking at|(?:这|那)个?是什么"),
    ("trust", r"(?:trust |信任\s*)(?P<name>[\w.]{1,17})"),
    ("distrust", r"(?:distrust |untrust |不再信任\s*)(?P<name>[\w.]{1,17})"),
];

/// Orders that are one call of a tool.
pub(super) const TOOLS: &[(&str, &str)] = &[
    ("inventory", "inventory|背包"),
    // Standing orders, the goal and reflexes
    ("list_standing_orders", "(?:list (?:your |the )?)?standing orders|常设命令"),
    (
        "remove_standing_order",
        r"(?:(?:remove|cancel|delete|forget) (?:the )?standing order |(?:删除|取消)常设命令\s*)(?P<name>.+)",
    ),
    ("pause_standing_order", r"(?:pause standing order |暂停常设命令\s*)(?P<name>.+)(?P<yes_paused>)"),
    ("pause_standing_order", r"(?:resume standing order |恢复常设命令\s*)(?P<name>.+)(?P<no_paused>)"),
    ("set_goal", r"(?:keep (?:yourself )?busy|自己找点事做|自己忙吧?)(?:\s*[:：,，]\s*(?P<goal>.+))?"),
    ("set_reflex", r"(?:(?:turn|switch) on (?:the |your )?|开启本能\s*)(?P<reflex>.+?)(?: reflex)?(?P<yes_on>)"),
    ("set_reflex", r"(?:(?:turn|switch) off (?:the |your )?|关闭本能\s*)(?P<reflex>.+?)(?: reflex)?(?P<no_on>)"),
    ("set_reflex", "(?:turn |switch )?(?:the |your )?(?P<reflex>.+?)(?: reflex)? (?:(?P<yes_on>on)|(?P<no_on>off))"),
    // Going places
    ("go_to", "(?:come(?: over)?(?: here| to me| back)?|find me|过来|来|来这里|到我这里来|来找我)(?P<target>)"),
    ("come_up", "come (?:back )?up|(?:come|go|get) (?:back )?(?:up )?to the surface|上来|回到?地面"),
    ("move_to", r"(?:(?:go|move|walk) to |(?:去|走到)\s*)@"),
    (
        "move_to",
        r"(?:(?:go|move|walk) to |(?:去|走到)\s*)\(?(?:x[ =:]*)?(?P<x>-?\d{1,8})[ ,，]+(?:z[ =:]*)?(?P<z>-?\d{1,8})\)?",
    ),
    ("move_to", "(?:go (?:over )?there|stand there|去那里|去那边)%there"),
    ("sleep", "sleep|go to (?:bed|sleep)|睡觉|去睡觉"),
    ("go_to", r"(?:go (?:back )?(?:to )?|come (?:back )?(?:to )?|去\s*|回\s*)(?P<target>.+)"),
    (
        "go_to",
        r"(?:(?:go|walk) to (?:the |an? |that )?(?:nearest |closest )?|(?:去找|走到)(?:最近的)?\s*)(?P<thing>.+?)(?:那里|旁边)?",
    ),
    ("follow", r"(?:follow |跟着\s*|跟随\s*)(?P<player>\S+)"),
    ("follow", "(?:follow|跟我来|跟我走)(?P<player>)"),
    ("guard", r"(?:guard |protect |defend |保护\s*)(?P<player>\S+)"),
    // Memory
    ("remember", r"(?:remember:? (?:that )?|记住[:：，,]?\s*)(?P<text>.+)"),
    ("recall", r"(?:recall |回忆\s*)(?P<query>.+)"),
    ("save_place", r"(?:save (?:this )?place as |call this place |这里叫\s*)(?P<name>.{1,40})"),
    ("protect", r"(?:protect |保护\s*)(?P<place>.+?)\s*(?:within |半径\s*)(?P<radius>\d{1,3})(?: blocks)?"),
    // Blocks
    ("dig_block", r"(?:dig |break |挖\s*)@"),
    (
        "dig_block",
        "(?:(?:break|dig|mine|remove) (?:that|this)(?: block| one)?|(?:挖|挖掉|打掉|拆掉)(?:那|这)个?(?:方块)?)%that",
    ),
    ("use_block", r"(?:use |使用\s*)@"),
    ("use_block", "(?:(?:use|press|pull) (?:that|this)|用(?:那|这)个)%that"),
    ("chest", r"(?:check (?:the )?chest (?:at )?|查看箱子\s*)@"),
    ("place_block", r"place (?:an? )?(?P<block>.+?) at @"),
    ("place_block", r"在\s*@\s*放置?\s*(?P<block>.+)"),
    (
        "place_block",
        "(?:(?:put|place) (?:it|that|this|one) (?:there|here)|(?:把它)?放在?(?:那|这)(?:里|儿))(?P<at_hand>)%there",
    ),
    ("place_block", "(?:put|place) (?:an? |the )?(?P<block>.+?) (?:there|here)%there"),
    ("place_block", "把(?P<block>.+?)放在?(?:那|这)(?:里|儿)%there"),
    // Chests
    (
        "stock",
        "(?:where(?:'s| is| are) (?:the |my |our )?|how (?:much|many) )(?P<item>.+?)(?: do we have| is there| are there)?",
    ),
    ("stock", "(?P<item>.+?)在哪(?:里|儿)?"),
    ("stock", "stock|what(?:'s| is) in the chests|库存"),
    (
        "put_away",
        "put (?:this|that|these|it|everything|it all|your (?:things|stuff)) away|unload|把?东西?(?:放|收)(?:好|起来)",
    ),
    ("put_away", "put (?:away (?:the |your )?|the |your )(?P<item>.+?)(?: away)?"),
    ("put_away", "把(?P<item>.+?)(?:放|收)(?:好|起来)"),
    ("sort_chests", "(?:sort|tidy) (?:out )?(?:the |my |our )?chests|整理箱子"),
    ("check_chests", "(?:check|look in) (?:all )?(?:the |my |our )?chests|查看所有箱子"),
    (
        "share_chest",
        "(?:(?:you (?:can|may) )?(?:always )?(?:use|share) (?:this|that) chest|(?:这|那)个箱子(?:你)?(?:可以|随便)用)%that",
    ),
    (
        "share_chest",
        "(?:(?:don't|do not|stop) us(?:e|ing) (?:this|that) chest|别用(?:这|那)个箱子)(?P<no_shared>)%that",
    ),
    ("obtain", "(?:obtain|get|make) #(?P<item>.+?) from (?:the |my |our )?chests?(?P<yes_from_chests>)"),
    ("obtain", "从箱子里?(?:拿|取)#(?P<item>.+)(?P<yes_from_chests>)"),
    // Items
    (
        "recover_items",
        "(?:go )?(?:get|fetch|pick up|recover) your (?:things|stuff|items)(?: back)?|去?(?:捡回|拿回)你?的?东西",
    ),
    ("collect", "(?:collect|gather|mine|chop) #(?P<block>.+)"),
    ("collect", "(?:收集|采集|挖|砍)#(?P<block>.+)"),
    ("craft", "craft #(?P<item>.+)"),
    ("craft", "合成#(?P<item>.+)"),
    ("smelt", "(?:smelt|cook) #(?P<item>.+)"),
    ("smelt", "(?:烧炼|熔炼|烧)#(?P<item>.+)"),
    ("bring", r"(?:get|bring|fetch|make) (?P<player>\S+) #(?P<item>.+)"),
    ("bring", "(?:给|帮)(?P<player>我)(?:弄|拿|找|做)来?#(?P<item>.+)"),
    ("obtain", "(?:obtain|get|make) #(?P<item>.+)"),
    ("obtain", "(?:获取|制作|做|弄)#(?P<item>.+)"),
    ("give", r"give (?P<player>\S+) #(?P<item>.+)"),
    ("give", r"给\s*(?P<player>我|[a-z0-9_]+ )#(?P<item>.+)"),
    ("drop", "drop #(?P<item>.+)"),
    ("drop", "(?:丢掉|扔掉)#(?P<item>.+)"),
    ("unequip", "(?:take off|remove) (?:all )?(?:your |the )?armou?r|take (?:your |the )?armou?r off|脱(?:下|掉)盔甲"),
    ("unequip", r"(?:take off (?:your |the )?|脱(?:下|掉)\s*)(?P<item>.+)"),
    ("equip", r"(?:(?:equip|hold|wear|put on) (?:an? |the |your )?|(?:装备|拿着|穿上)\s*)(?P<item>.+)"),
    ("eat", "eat|eat something|吃东西|吃饭"),
    ("eat", r"(?:eat (?:an? |the |some )?|吃\s*)(?P<item>.+)"),
    // Creatures and fields
    ("attack", r"(?:(?:attack|kill) (?:an? |the |that )?|(?:攻击|打)\s*)(?P<mob>.+)"),
    ("farm", "farm|harvest|种地|收割"),
    ("plant", "(?:plant|sow) #(?P<crop>.+)"),
    ("plant", "种#(?P<crop>.+)"),
    ("tend_animals", "(?P<action>breed|shear|milk|tame) #(?P<animal>.+)"),
    ("tend_animals", "(?P<action>繁殖|驯服)#(?P<animal>.+)"),
    ("tend_animals", "给(?P<animal>.+?)(?P<action>剪毛|挤奶)"),
    ("fish", "fish|go fishing|去?钓鱼"),
    ("fish", "catch #fish"),
    ("light_area", "light (?:up )?(?:this|the) (?:area|place)(?: up)?|light it up|插火把|照亮这里"),
    ("dig_mine", r"(?:dig (?:a mine |down )to |挖矿道到\s*)(?:y[ =]*)?(?P<y>-?\d{1,3})"),
    ("dig_in", "dig in|take shelter|躲起来"),
    ("portal", "go through the portal|进传送门"),
    ("portal", "(?:(?:make|build) a (?:nether )?portal|(?:建|造)一?个?传送门)(?P<yes_build>)"),
    ("sail", r"(?:(?:sail|row) to |划船去\s*)(?P<x>-?\d{1,8})[ ,，]+(?P<z>-?\d{1,8})"),
    // Building
    (
        "build",
        r"(?:build|make|put up) (?:me |us )?an? (?:(?P<material>.+?) )?(?P<design>wall) (?P<width>\d{1,2})(?: blocks)? long(?:(?: and|,)? (?P<height>\d{1,2})(?: blocks)? (?:high|tall))?(?: here)?",
    ),
    (
        "build",
        r"(?:build|make|put up) (?:me |us )?an? (?:(?P<width>\d{1,2}) ?(?:x|by) ?(?P<length>\d{1,2}) )?(?:(?P<material>.+?) )??(?:night )?(?P<design>%designs)(?: (?P<height>\d{1,2})(?: blocks)? (?:high|tall))?(?: here)?(?P<yes_team> together)?",
    ),
    (
        "build",
        "(?:build|make|put up) (?:me |us )?an? (?P<design>%designs)(?: here)? (?:of|out of|from) (?P<material>.+?)(?: here)?",
    ),
    (
        "build",
        "(?:在这[里儿]?)?(?P<yes_team>一起)?(?:用(?P<material>.+?))?(?:帮我|给我)?(?:建造?|盖|造|搭|修)一?[个座间堵面块]?(?P<design>%designs_zh)",
    ),
    ("build", r"(?:build (?:the )?design |建造设计\s*)(?P<design>.+?)(?: here)?"),
    ("build", r"(?:build (?:the )?schematic |建造(?:投影|原理图)\s*)(?P<schematic>.+?)(?: here)?(?P<yes_supply>)"),
    (
        "rebuild",
        "(?:make|change|rebuild) the (?P<structure>%designs|%parts) (?:(?:out )?of |to |in |with )?(?P<material>.+)",
    ),
    ("rebuild", "把(?P<structure>%designs_zh|%parts_zh)(?:换|改)成(?P<material>.+?)的?"),
    ("undo", "undo(?: that| it)?|撤销"),
    ("undo", "(?:take|tear|knock) (?:the|that) (?P<structure>%designs|%parts)(?P<yes_all> down)"),
    ("undo", "(?:(?:take|tear|knock) down|demolish) (?:the|that) (?P<structure>%designs|%parts)(?P<yes_all>)"),
    ("undo", "把(?P<structure>%designs_zh|%parts_zh)(?P<yes_all>拆了|拆掉)"),
    ("undo", "拆[掉除了]?(?P<structure>%designs_zh|%parts_zh)(?P<yes_all>)"),
];

/// The designs that are shipped, and the parts of a structure, each with its names in Chinese. In a phrase they are
/// `%designs`, `%designs_zh`, `%parts` and `%parts_zh`.
pub(super) const DESIGNS: &[(&str, &str)] = &[
    ("hut", "小屋"),
    ("house", "房子|房屋|屋子"),
    ("tower", "塔|塔楼"),
    ("wall", "墙"),
    ("bridge", "桥"),
    ("pen", "围栏|畜栏"),
    ("field", "农田|田"),
    ("shelter", "庇护所|避难所"),
];
pub(super) const PARTS: &[(&str, &str)] = &[
    ("roof", "屋顶|房顶"),
    ("walls", "墙壁"),
    ("floor", "地板"),
    ("windows", "窗户"),
    ("foundation", "地基"),
    ("railing", "栏杆"),
];

/// Ways of saying when a standing order is to run, with its `when`. `$what` is filled in from the phrase.
pub(super) const TRIGGERS: &[(&str, &str)] = &[
    (
        "dusk",
        "when(?:ever)? (?:it gets|it is|it's) (?:dark|night)|when night falls|at (?:dusk|night|sunset|nightfall)|every (?:night|evening)|天黑(?:了|时|的时候)?",
    ),
    (
        "dawn",
        "when(?:ever)? (?:it gets|it is|it's) (?:light|day|morning)|at (?:dawn|sunrise)|in the morning|every morning|天亮(?:了|时|的时候)?",
    ),
    ("every $what", r"every (?P<what>(?:\d{1,4} )?(?:second|minute|hour)s?)"),
    ("every $what minutes", r"每隔?\s*(?P<what>\d{1,4})\s*分钟"),
    ("idle", "when(?:ever)? you(?:'re| are) (?:idle|bored|free)|when you have nothing to do|没事做?(?:时|的时候)"),
    (
        "low health",
        "(?:when(?:ever)?|if) (?:you(?:'re| are) (?:badly )?hurt|your health is low)|血量?低(?:了|时|的时候)",
    ),
    (
        "full pockets",
        "(?:when(?:ever)?|if) (?:you(?:'re| are)|your pockets are|your inventory is) full|背包满(?:了|时|的时候)",
    ),
    ("death", "(?:when(?:ever)?|if|after) you die|你?死(?:了|后|了以后)"),
    ("arrival", "when(?:ever)? (?:some|any)(?:one|body) (?:arrives|joins)|有人上线(?:了|时|的时候)?"),
    ("$what arrives", r"when(?:ever)? (?P<what>[\w.]{1,17}) (?:arrives?|joins?|logs? in)"),
    ("$what arrives", r"(?P<what>我|[\w.]{1,17})\s*上线(?:了|时|的时候)"),
    ("chat: $what", r#"when(?:ever)? (?:i|someone|anyone) says? "(?P<what>[^"]+)""#),
];

/// Words before an order that make it wait its turn.
pub(super) const LATER: &str = "(?:and )?then|after (?:that|this)|afterwards?|(?:when|once|after) you(?:'re| are) (?:done|finished)\
                                |(?:when|once|after) you(?:'ve| have)? finish(?:ed)?|然后|之后|接着|(?:做完|完成|忙完)了?(?:后|以后|之后)";
