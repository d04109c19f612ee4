# Places, and forgetting.
name-not-believed = I cannot be sure who you are here, so I store and erase nothing for you.
the-memory = the memory { $id }
act-forget = forget { $what }
act-move-place = move the protected place { $place }
act-protect-less = protect less around { $place }
place-saved = Saved { $place } at { $at }.
radius-too-large = The radius is { $radius }. Give one from 0 to { $most }.
unprotected = { $place } is no longer protected.
protected = I will gather nothing within { $radius } blocks of { $place }.
only-an-owner-may = Only an owner can have me { $act }. Ask one.
