# Places, and forgetting.
name-not-believed = 在这里我无法确认你是谁，所以不会为你记下或删除任何东西。
the-memory = 编号 { $id } 的记忆
act-forget = 忘掉{ $what }
act-move-place = 移动受保护的地点{ $place }
act-protect-less = 缩小{ $place }周围的保护范围
place-saved = 已记下{ $place }，在 { $at }。
radius-too-large = 半径是 { $radius }。请给出 0 到 { $most } 之间的数。
unprotected = { $place }不再受保护了。
protected = { $place }周围 { $radius } 格之内，我什么都不会采集。
only-an-owner-may = 只有主人能让我{ $act }。请找主人。
