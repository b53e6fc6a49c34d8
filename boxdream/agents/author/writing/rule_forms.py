"""How each cause and effect of a rule is said, and its Lua."""

MARK = "-- When "
# How it is said, the hook of {thing} that the rule goes in, and what else must hold there.
EVENTS = {
    "touch": ("player touches {thing}", "on_touch", "{who}.player"),
    "use": ("player uses {thing}", "on_use", ""),
    "hit": ("player hits {thing}", "on_hit", ""),
    "reaches": ("{thing} reaches {other}", "on_tick", "arrives({self}, {other})"),
    "dies": ("{thing} dies", "on_death", ""),
    "press": ("player presses {key}", "action", ""),
    "start": ("play starts", "start", ""),
    "every": ("every {n} seconds", "tick", "time >= {n} and player:cooldown({name}, {n})"),
}
# How it is said, what holds, and the name of the constant that its number becomes.
CONDITIONS = {
    "has": ("player has {n} {thing}", "player:count_of {thing} >= {n}", "{thing} needed"),
    "has all": ("player has every {thing}", "player:has {thing} and not find {thing}", ""),
    "lacks": ("player lacks {thing}", "not player:has {thing}", ""),
    "dead": ("{n} {thing} are dead", "#all {thing} - living {thing} >= {n}", "{thing} kills needed"),
    "dead all": ("every {thing} is dead", "find {thing} and living {thing} == 0", ""),
    "opened": ("every {thing} is open", "closed {thing} == 0", ""),
    "used": ("every {thing} is used", "find {thing} and all_used {thing}", ""),
    "gone": ("every {thing} is gone", "not find {thing}", ""),
    "score": ("score is {n}", "(game.score or 0) >= {n}", "score needed"),
    "count": ("{counter} is {n}", "{counter} >= {n}", ""),
    "seconds": ("{n} seconds have passed", "time >= {n}", "seconds"),
}
# {it} is the entity that the rule is about, if it is a {thing}, and otherwise each of those.
EFFECTS = {
    "win": ("win", "win {text}"),
    "lose": ("lose", "lose {text}"),
    "say": ("say {text}", "say {text}"),
    "open": ("open {thing}", '{it}.state = "open"; {it}.solid = false'),
    "remove": ("remove {thing}", "{it}:remove()"),
    "hurt": ("hurt {thing} by {n}", "{it}:hurt({n}, player)"),
    "follow": ("{thing} follows player", "{it}.following = true"),
    "spawn": ("spawn {n} {thing}", "spawn_near({thing}, {where})"),
    "give": ("give player {n} {thing}", "player:take(spawn {thing})"),
    "take": ("take {n} {thing} from player", "hand_over({thing}, {n})"),
    "heal": ("heal player by {n}", "if player.hp then player.hp = player.hp + {n} end"),
    "restore": ("heal player fully", "if player.hp then player.hp = math.max(player.hp, {n}) end"),
    "earn": ("add {n} to {counter}", "{counter} = {counter} + {n}"),
    "set": ("change {field} of {holder} {amount}", "{it}.{field} = {new}"),
    "constant": ("change {constant} {amount}", "{constant} = {new}"),
    "speed": ("set player speed to {n}", "player.speed = {n}"),
    "teleport": (
        "teleport player to {thing}",
        "if find {thing} then player.x, player.y = find({thing}).x, find({thing}).y - 1.5 end",
    ),
    "score": ("add {n} to score", "game.score = (game.score or 0) + {n}"),
}
