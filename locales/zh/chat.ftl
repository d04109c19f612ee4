# What the bot says in chat by itself.
verbatim = { $text }
sentence = { $text }。
amount = { $count } 个{ NAME($item) }
more-kinds = 另外 { $count } 种东西
could-not = 这件事没做成。原因请看面板。
help = 指令：过来、跟着我、保护我、待在这里、停、状态、任务、暂停、继续、背包、挖那个、放在那里、这是什么、收集5个橡木原木、帮我弄一把铁镐、合成4个火把、攻击僵尸、种地、睡觉、记住……、回忆……、这里叫家、回家、信任 名字。以“然后”开头的指令会排队，以“天黑了就”开头的是常设命令。
no-model = 我没有模型，只能执行内置指令。说“帮助”查看。
too-many-orders = 同时收到的指令太多了，请稍后再试。
stopped = 已停下。
coming-to-help = 我来了！
carrying-nothing = 背包是空的。
will-remember = 记住了。
recalled-nothing = 我不记得这件事。
died-and-lost = 我死在了 { $at }，丢了 { $items }。五分钟内对我说“捡回你的东西”。

# Status
offline = 我不在线。
status = 位置 { $at }。生命 { $health }/20，饱食度 { $food }/20。
status-doing = 我正在为 { $by } { $doing }。
status-thinking = 我正在思考。
status-idle = 我现在有空。
status-waiting = 还有 { $count } 个任务在等。说“任务”查看。

# Jobs
now-doing = 我正在{ $doing }。
still-doing = 我还在{ $doing }。
job-done = 完成了：{ $doing }。
job-failed = 没能完成：{ $doing }。原因请看面板。
queued = 接下来：{ $doing }。
paused = 已暂停：{ $doing }。说“继续”，我就接着做。
set-aside = 先放下了：{ $doing }。说“继续”，我就接着做。
resumed = 我接着{ $doing }。
cancelled = 已取消：{ $doing }。
all-cancelled = 所有任务都取消了。
no-jobs = 我没有任务。
no-such-job = 没有这个编号的任务。说“任务”查看。
nothing-to-pause = 没有可以暂停的任务。
nothing-to-resume = 没有可以继续的任务。
listed-running = { $number }. { $doing }（进行中）
listed-queued = { $number }. { $doing }（排队中）
listed-paused = { $number }. { $doing }（已暂停）
restarted-and-carrying-on = 我重启了，接着{ $doing }。
restarted-and-waiting = 我重启前正在{ $doing }。说“继续”，我就接着做。

# Pointing
cannot-see-you-point = 我看不到你，不知道你指的是哪里。请走近些，或告诉我坐标。
not-looking-at-a-block = 你刚才没有看着方块。请对准它再说一次。
nothing-to-place = 我手里没有方块。请说出名字，比如“把火把放在那里”。
that-is-a-block = 那是{ NAME($block) }，在 { $at }。
that-is-a-mob = 那是{ NAME($mob) }。
that-is-a-player = 那是 { $player }。
that-is-the-bot = 那是我。
that-is-nothing = 你看的方向附近没有东西。
you-hold = 你手里是{ NAME($item) }。

# Questions
may-i = 我可以{ $act }吗？
it-is-for = 这是 { $player } 要求的。
say-yes-or-no = 请回答可以或不行。
question-changed = 问题变了。
question-too-long = 我有一个问题，太长了发不进聊天。请看面板。
which-of-us = 我们不止一个提了问题。请说明回答谁：“{ $name }，可以”。
tell-someone = 对{ $listener }说“{ $message }”
everyone = 所有人

# Owners, friends and names
only-owners-trust = 只有主人能决定谁是我的朋友。请主人来说。
trusted = { $player } 现在可以给我下指令了。
trusted-after-code = { $player } 把终端和面板上的验证码私聊给我之后，就可以给我下指令了。
distrusted = { $player } 现在是访客了。
still-listed = { $player } 仍在名单上。请在面板或配置文件里修改。
rights-not-saved = 没能保存，所以重启后会失效。
claimed = 你现在是我的主人了。说“帮助”查看指令。
claim-unproved = 我无法确定这是谁发的。请改用 --owner 名字 来启动我。
claim-taken = 我已经有主人了。主人可以说“信任 { $player }”。
claim-locked = 你输错的次数太多了。请重启我来获取新的验证码。
claim-wrong = 验证码不对。它显示在启动我的终端里。
code-overheard = 别人听到了这个验证码，所以换了新的。请私聊给我。
whisper-the-code = 在这里我无法确认名字，所以你暂时是访客。请把终端和面板上的验证码私聊给我。
not-your-code = 这不是你的验证码。终端和面板上有。
name-confirmed = 现在我知道是你了，在你离开游戏前有效。

# Standing orders
standing-order = { $when }：{ $doing }
standing-set = 常设命令 { $name }，{ $order }。
standing-listed = { $name }，{ $order }
standing-listed-off = { $name }（已关闭），{ $order }
standing-off = 常设命令 { $name } 已关闭。
standing-on = 常设命令 { $name } 已开启。
standing-removed = 已删除常设命令 { $name }。
standing-switched-off = 常设命令 { $name }（{ $order }）连续失败了 { $times } 次，我把它关闭了。
standing-refused = 常设命令 { $name } 不允许这样做。
standing-not-yours = 常设命令 { $name } 是 { $author } 设的。请找本人或主人。
standing-needs-no-model = 常设命令不能这样做：它不调用模型，也不会再启动别的任务。
no-standing = 我没有常设命令。
no-such-standing = 没有叫“{ $name }”的常设命令。说“常设命令”查看。
too-many-standing = 我已经有 { $most } 条常设命令了。请先删除一条。
when-dusk = 天黑时
when-dawn = 天亮时
when-every = 每隔 { $time }
when-idle = 空闲 { $time }后
when-low-health = 生命值低时
when-full-pockets = 背包满时
when-anyone-arrives = 有玩家上线时
when-player-arrives = { $player } 上线时
when-death = 我死后
when-chat = 有人说“{ $pattern }”时
when-before = 做某件事之前
when-after = 做某件事之后
minutes = { $count } 分钟
seconds = { $count } 秒

# What a job is called: doing-TOOL, with the call's arguments. One that was not given is "-".
doing-something = 做事
doing-request = 处理“{ $request }”
activity-follow = 跟着玩家
activity-guard = 保护玩家
doing-move-to = 走向 { $at }
doing-go-to = 前往{ $target }
doing-follow = 跟着 { $player }
doing-guard = 保护 { $player }
doing-stay = 待在原地
doing-come-up = 回到地面
doing-recover-items = 捡回我的东西
doing-attack = 攻击{ NAME($target) }
doing-sleep = 睡觉
doing-collect = 收集 { $count } 个{ NAME($block) }
doing-craft = 合成 { $count } 个{ NAME($item) }
doing-smelt = 烧炼 { $count } 个{ NAME($item) }
doing-obtain = 获取 { $count } 个{ NAME($item) }
doing-bring = 取来 { $count } 个{ NAME($item) }
doing-give = 把{ NAME($item) }给 { $player }
doing-drop = 丢掉{ NAME($item) }
doing-equip = 装备{ NAME($item) }
doing-unequip = 脱下盔甲
doing-eat = 吃东西
doing-chest = 使用 { $at } 的箱子
doing-dig-block = 挖掉 { $at } 的方块
doing-place-block = 在 { $at } 放置{ NAME($block) }
doing-use-block = 使用 { $at } 的方块
doing-build = 建造
doing-farm = 收割和播种
doing-say = 说“{ $message }”
doing-run-script = 运行脚本
doing-run-skill = 使用技能 { $name }
doing-take-up = 处理“{ $message }”
doing-pursue-goal = 自己忙“{ $goal }”
