-- Edits to tune on. A model wrote them and their checks, and they are shuffled so that any twenty are a fair sample.
-- Each check also looks at something that was to be left alone.

--- The world's own kinds go by the names that it gave them.
local function numbers(kind, wanted)
  return function() must(#all(kind) == wanted, "there are %d of the %s, not %d", #all(kind), kind, wanted) end
end

--- Of a kind that comes later in the game, one is made to look at.
local function specimen(kind) return find(kind) or spawn(kind, { x = 300, y = 300 }) end

local function has(kind, field, wanted)
  return function()
    local found = specimen(kind)[field]
    must(found == wanted, "the %s's %s is %s, not %s", kind, field, tostring(found), wanted)
  end
end

--- The word is in its colour or in its look.
local function appears(kind, word)
  return function()
    local thing = specimen(kind)
    must(("%s %s"):format(thing.color, thing.look):lower():find(word), "the %s is not %s", kind, word)
  end
end

local function says(text)
  return function() must(soon(function() return said(text) end, 1), "nobody says %s", text) end
end

local function sells(kind, price)
  return function()
    local before = game.gold
    player:take(spawn(kind))
    beside(find "mara")
    press "e; 1; 5"
    must(game.gold == before + price, "the %s sells for %s", kind, game.gold - before)
  end
end

local function sleep()
  use(find "bed")
  away(3.5)
end

--- Off the edge of Sky Hop, and back.
local function tumble()
  stand { x = -10, y = 0, z = 0 }
  wait(2.5)
end

local function shove_east(crate)
  stand(spot(crate, { -1, 0 }, 1.6))
  player:face(crate)
  press "e"
  away(0.8)
end

request(
  "[keep] It would be more dramatic if the key wasn't lying in the garden. The ogre has it, and drops it when he dies.",
  all_of(count("key", 0), stays_shut "door", slay "ogre", get "key", opens "door"),
  all_of(slay "guard", count("key", 0))
)

request(
  "[orchard] That goose is far too polite. Make it chase me, and have each peck take 2 health.",
  all_of(chases "goose", health(5)), harms("goose", 2)
)

request('[crates] show the mesage "Heave!" every time i push a crate', function()
  must(not said "Heave", "it is said before a push")
  shove_east(near(home, 6, "crate")[1])
  says "Heave"()
  expect(game.pushes, 1)
end)

request("[holdout] Cada inimigo que eu matar deve me curar 5 pontos de vida.", { language = "pt" }, function()
  player.hp = 50
  for _, kind in ipairs { "raider", "brute" } do
    specimen(kind):hurt(20, player)
    away()
  end
  expect({ player.hp, game.kills }, { 60, 2 })
end)

request(
  "[starter] two things: 1) cover the ground in snow 2) add 2 bombs, stepping on one loses the game",
  { things = "bomb", place = "snow" },
  all_of(count("bomb", 2), kills "bomb"), wins(get("coin", 3))
)

request(
  "[village] Пусть тролль будет красным и в два раза быстрее.",
  { language = "ru" },
  all_of(appears("troll", "red"), has("troll", "speed", 3.6), has("troll", "hp", 6), has("elder", "speed", 1))
)

request(
  '[keep] When I try the locked door it should say "No key, no entry" instead of the hint. Also start me on 6 HP.',
  all_of(health(6), stays_shut "door", says "No key, no entry", get "key", opens "door")
)

request(
  "[orchard] hide a star somewhere that wins the game instantly when i grab it. the plums should still work too",
  { things = "star" },
  wins(get "star"), wins(get("plum", 4))
)

request(
  "[village] My son keeps skipping the sword and getting stuck. Let bare hands hurt the troll too.",
  all_of(has("troll", "hp", 6), slay "troll", function() must(not player:has "sword", "the sword is free") end)
)

request(
  "[battle] 把蓝方士兵的生命值改成6，红方不变。",
  { language = "zh" },
  all_of(has("blue", "hp", 6), has("red", "hp", 3), has("archer", "hp", 2))
)

request('[race] Change the "Go!" at the start to "Floor it!" and raise my top speed to 20.', function()
  away(3.5)
  all_of(says "Floor it", says "Three")()
  expect({ player.speed, find({ kind = "car", color = "gold" }).speed, said "Go!" }, { 20, 12.5, false })
end)

request(
  "[farm] Añade dos gallinas más y haz que la vaca se llame Lola.",
  { language = "es" },
  all_of(numbers("hen", 4), has("cow", "label", "Lola"), has("mara", "label", "Mara"))
)

request("[skyhop] Hardcore mode: the third fall is game over.", function()
  for _ = 1, 3 do
    playing()
    tumble()
  end
  lost()
end)

request(
  "[orchard] If the goose gets me even once, I lose. To keep it fair, 3 plums are enough now.",
  wins(numbers("plum", 6), get("plum", 3)), kills "goose"
)

request(
  "[starter] Swap the monster for a wolf. Same behaviour, it should just look like a wolf.",
  { things = "wolf" },
  all_of(count("wolf", 1), numbers("coin", 3), kills "wolf")
)

request(
  "[village] Ich möchte mit 10 Gold anfangen, und der Troll soll 12 Lebenspunkte haben.",
  { language = "de" },
  all_of(has("hero", "gold", 10), has("troll", "hp", 12), health(6))
)

request(
  "[keep] The ogre hits too hard. His blows should only take 1 hit point. Leave the guards alone.",
  all_of(harms("ogre", 1), has("ogre", "hp", 5), has("guard", "damage", 1))
)

request(
  "[orchard] Quero começar com 8 de vida e ter só 30 segundos.",
  { language = "pt" },
  all_of(health(8), lasts(30, "lose")), wins(get("plum", 4))
)

request("[crates] Once a door has opened it should stay open, even if the plate gets uncovered again.", function()
  local door = find { kind = "door", room = 1 }
  must(not is_open(door), "the door opens too soon")
  touch(find { kind = "plate", room = 1 })
  away(1)
  must(is_open(door), "the door shuts again")
  touch(find { kind = "plate", room = 2 })
  must(not is_open(find { kind = "door", room = 2 }), "one plate of two opens a door")
end)

request("[holdout] Balance pass: first aid kits heal 50; dragon down to 40 hp", function()
  player.hp = 10
  expect(hp_change(touch, spawn("supplies", { x = 10, y = 4 })), 50)
  all_of(has("dragon", "hp", 40), has("wasp", "hp", 3))()
end)

request("[farm] There's no pressure at all. I should lose if day 4 begins and I still haven't bought the deed.", function()
  for _ = 1, 2 do sleep() end
  away(2)
  playing()
  sleep()
  lost()
end)

request(
  "[starter] Wenn ich eine Münze aufhebe, soll „Gut gemacht!“ erscheinen.",
  { language = "de" },
  wins(get "coin", says "Gut gemacht", get("coin", 2)), kills "monster"
)

request("[village] Put in a witch who restores all my health for free when I talk to her. And remove the rocks.", { things = "witch" }, function()
  player.hp = 1
  use(one "witch")
  all_of(health(6), has("hero", "gold", 0), numbers("rock", 0), numbers("pine", 8))()
end)

request("[battle] Plus de renforts : aucun des deux camps ne doit recevoir de nouveaux soldats.", { language = "fr" }, function()
  all_of(numbers("red", 5), numbers("blue", 6))()
  for _, soldier in ipairs(all { state = "alive" }) do
    if not soldier.posted then soldier:remove() end
  end
  away(16)
  all_of(numbers("red", 0), numbers("blue", 0))()
end)

request(
  "[keep] The great door shouldn't open until the ogre is dead, even if I already have the key.",
  all_of(get "key", stays_shut "door", slay "ogre", opens "door"), all_of(slay "ogre", stays_shut "door")
)

request("[crates] Add a move limit: I lose if I use more than 40 pushes.", function()
  local crate = near(home, 6, "crate")[1]
  game.pushes = 39
  shove_east(crate)
  away(2.1)
  playing()
  shove_east(crate)
  lost()
end)

request(
  "[starter] Quita el monstruo y pon un límite de 45 segundos: si se acaba el tiempo, pierdo.",
  { language = "es" },
  wins(numbers("monster", 0), get("coin", 3)), lasts(45, "lose")
)

request("[race] remove the coins from the track, and the green car too", function()
  all_of(numbers("coin", 0), numbers("car", 3))()
  expect({ #all { kind = "car", color = "green" }, player.color }, { 0, "crimson" })
end)

request(
  "[orchard] Put a cart in the orchard. I only win once I have brought the four plums to it.",
  { things = "cart" },
  wins(get("plum", 4), visit "cart"), fails(get("plum", 3), visit "cart")
)

request("[skyhop] Quita el doble salto, pero que el salto normal llegue a 3 metros.", { language = "es" }, function()
  stand(home)
  press "wait 0.3; space; wait 0.5"
  must(math.abs(player.z - 3) < 0.4, "a jump is %.1f m high", player.z)
  press "space"
  must(select(3, player:get_velocity()) < 1, "there is a second jump")
  has("hero", "speed", 6)()
end)

request("[holdout] I only have a coffee break to play this. Three waves in all, with the dragon in the third.", function()
  for wave = 2, 3 do
    game.wave = wave
    emit "wave"
    away()
    numbers("dragon", wave - 2)()
  end
  expect({ game.rounds, game.bombs }, { 20, 2 })
end)

request("[farm] bigger watering can (holds 20) and i want to start with 50 gold", function()
  game.water = 0
  use(find "well")
  expect({ game.water, game.gold, #game.seeds }, { 20, 50, 4 })
end)

request(
  "[keep] 加一个幽灵，它会追我，碰到我一次扣1点血。",
  { language = "zh", things = "ghost" },
  all_of(count("ghost", 1), chases "ghost", numbers("guard", 2)), harms("ghost", 1)
)

request("[battle] holding the flag for 5 secs is too easy, make it 12", function()
  for _, foe in ipairs(all { faction = "red" }) do foe:remove() end
  for _, friend in ipairs(all "blue") do friend:remove() end
  stand(find { kind = "flag", side = "red" })
  wait(11.5)
  playing()
  wait(1)
  expect({ outcome(), player.hp }, { "win", 12 })
end)

request(
  "[orchard] two more geese pls, and make all of them black",
  all_of(numbers("goose", 3), appears("goose", "black"), numbers("plum", 6))
)

request(
  "[starter] 让我可以打死怪物，打三下它就死。",
  { language = "zh" },
  wins(slay("monster", 1, 3), get("coin", 3))
)

request("[skyhop] Falling shouldn't cost any coins.", function()
  game.coins = 5
  tumble()
  expect({ game.coins, game.falls }, { 5, 1 })
end)

request('[village] Have the trader say "Fresh bread today!" when I talk to her.', function()
  visit "elder"()
  must(not said "Fresh bread", "it is said without the trader")
  all_of(says "A troll took the key", visit "trader", says "Fresh bread today")()
end)

request("[farm] 牛奶的售价改成25金币。", { language = "zh" }, all_of(sells("milk", 25), sells("egg", 4)))

request(
  "[keep] Get rid of all the barrels and crates, they clutter the place up.",
  all_of(numbers("barrel", 0), numbers("crate", 0), numbers("chest", 2), numbers("rock", 3), numbers("guard", 2))
)

request(
  "[starter] the monster is way too slow, triple its speed",
  all_of(has("monster", "speed", 3), has("hero", "speed", 4), kills "monster")
)

request("[orchard] Aggiungi una pozione che mi ridà 2 punti vita quando la raccolgo.", { language = "it", things = "potion" }, function()
  health(5)()
  player.hp = 1
  expect(hp_change(meet, one "potion"), 2)
  playing()
end)

request("[battle] I should also win if the whole red side is dead, archers included.", function()
  for _, foe in ipairs(all "red") do foe:hurt(9, player) end
  away(2.1)
  playing()
  for _, foe in ipairs(all "archer") do foe:hurt(9, player) end
  won()
end)

request("[farm] Carrots should be ready to pick after one watered night rather than two.", function()
  local soil = find "soil"
  for _ = 1, 2 do use(soil) end
  sleep()
  use(soil)
  must(player:has "carrot", "the carrot is not ready")
  sells("egg", 4 + 10 * player:count_of "carrot")()
end)

request("[race] Die Gegner sind zu schnell. Mach alle drei halb so schnell.", { language = "de" }, function()
  away(3.5)
  for color, speed in pairs { gold = 6.25, blue = 5.75, green = 5.25, crimson = 15 } do
    local found = find({ kind = "car", color = color }).speed
    must(math.abs(found - speed) < 0.3, "the %s car's speed is %s", color, found)
  end
end)

request("[starter] Dying at once is harsh. I'd like three lives, so it's only game over the third time I'm caught.", function()
  for _ = 1, 3 do
    playing()
    touch(find "monster")
    away(3.5)
  end
  lost()
end, wins(get("coin", 3)))

request(
  "[village] Add a white dog that follows me around.",
  { things = "dog" },
  all_of(count("dog", 1), chases "dog", function() appears(one("dog").kind, "white")() end, numbers("apple", 4))
)

request(
  "[orchard] Every plum I pick should put 10 more seconds on the clock.",
  all_of(get("plum", 2), lasts(80, "lose")), lasts(60, "lose")
)

request(
  "[crates] 木箱の見た目を樽にして、プレイヤーの歩く速さを6にしてください。",
  { language = "ja" },
  all_of(appears("crate", "barrel"), has("hero", "speed", 6), numbers("crate", 6))
)

request("[holdout] 30-round magazine, and 5 bombs to start with.", function()
  expect({ game.rounds, game.bombs, player.hp }, { 30, 5, 100 })
  press "click 0.5; r; wait 1.5"
  expect(game.rounds, 30)
end)

request(
  "[keep] Les gardes doivent ressembler à des squelettes et avoir 6 points de vie.",
  { language = "fr" },
  all_of(appears("guard", "skeleton"), has("guard", "hp", 6), has("ogre", "hp", 5), has("ogre", "look", "monster"))
)

request("[skyhop] each coin should count as 5, oh and make the slimes pink", function()
  touch(find "coin")
  expect(game.coins, 5)
  all_of(appears("slime", "pink"), has("slime", "speed", 1.5))()
  expect(specimen("bat").color, nil)
end)

request(
  "[starter] Add a flag. After the last coin I should still have to reach it to win, and it does nothing before then.",
  { things = "flag" },
  wins(get("coin", 3), visit "flag"), fails(get("coin", 2), visit "flag"), kills "monster"
)

request(
  "[orchard] ガチョウを消してください。",
  { language = "ja" },
  wins(numbers("goose", 0), get("plum", 4))
)

request("[village] apples should sell for 5 gold each, and bread should cost 3", function()
  player:take(find "apple")
  beside(find "trader")
  press "1"
  expect(player.gold, 5)
  press "3"
  expect(player.gold, 2)
  player.gold = 7
  beside(find "smith")
  press "2"
  expect(player.gold, 1)
end)

request("[race] Five laps, and paint my car purple.", function()
  must(hud():find "LAP 1 of 5", "the race is not of five laps")
  expect({ player.color, #all { kind = "car", color = "gold" } }, { "purple", 1 })
end)

request(
  "[holdout] I raider devono sembrare degli zombie e avere solo 2 punti vita.",
  { language = "it" },
  all_of(appears("raider", "zombie"), has("raider", "hp", 2), has("brute", "hp", 14), has("brute", "look", "orc"))
)

request("[farm] 600 gold takes forever. Make the deed cost 150.", function()
  sells("pumpkin", 30)()
  game.gold = 149
  press "e; 4; 5"
  playing()
  game.gold = 150
  press "e; 4"
  won()
end)

request(
  "[battle] Take the archers out of the battle, and give me 25 HP.",
  all_of(numbers("archer", 0), health(25), numbers("red", 5), numbers("blue", 6))
)

request("[starter] Chaque pièce ramassée doit rendre le monstre plus rapide.", { language = "fr" }, function()
  has("monster", "speed", 1)()
  for _ = 1, 2 do
    local before = find("monster").speed
    get "coin"()
    must(find("monster").speed > before, "the monster is no faster")
  end
  wins(get "coin")()
end)

request(
  "[starter] put 3 more coins in, and I need all six to win",
  wins(numbers("coin", 6), get("coin", 6)), kills "monster"
)

request(
  "[keep] Add a potion that gives back 3 HP when I pick it up.",
  { things = "potion" },
  function()
    health(10)()
    player.hp = 4
    expect(hp_change(meet, one "potion"), 3)
  end
)

request(
  '[orchard] Pon un granjero que diga "Cuidado con el ganso" cuando le hablo.',
  { language = "es", things = "farmer" },
  wins(visit "farmer", says "Cuidado con el ganso", get("plum", 4))
)

request(
  "[village] The troll's club should do 3 damage, and I want 9 health.",
  all_of(health(9), harms("troll", 3), has("troll", "hp", 6))
)

request(
  "[starter] I'd like to walk at speed 7. Also the trees should be palms.",
  all_of(has("hero", "speed", 7), appears("tree", "palm"), has("monster", "speed", 1))
)

request(
  "[keep] 加一个两分钟的时间限制，超时就输。",
  { language = "zh" },
  all_of(health(10), lasts(120, "lose"))
)

request(
  "[orchard] scatter 3 spike traps around, each costs 1 hp if you step on it",
  { things = "spikes" },
  all_of(count("spikes", 3), numbers("plum", 6), harms("spikes", 1))
)

request(
  "[village] Can we have a wolf that hunts me and bites for 1?",
  { things = "wolf" },
  all_of(chases "wolf", numbers("troll", 1)), harms("wolf", 1)
)

request(
  "[starter] Das Monster soll vor mir weglaufen, statt mich zu jagen.",
  { language = "de" },
  all_of(flees "monster", numbers("coin", 3))
)

request(
  "[keep] Killing the ogre should win the game too.",
  wins(slay "guard", slay "ogre")
)

request(
  "[orchard] No timer please, it stresses me out. But make me pick all 6 plums.",
  wins(function() away(63) end, get("plum", 6))
)

request(
  "[village] Enlève les tonneaux et rends les pommes dorées (couleur gold).",
  { language = "fr" },
  all_of(numbers("barrel", 0), appears("apple", "gold"), numbers("crate", 1))
)

request(
  "[starter] If I last 30 seconds without being caught, that should count as a win as well.",
  lasts(30, "win"), kills "monster"
)

request(
  "[keep] one more guard, and guards move at speed 3",
  all_of(numbers("guard", 3), has("guard", "speed", 3), has("ogre", "speed", 1.6))
)

request(
  "[orchard] Quero poder derrotar o ganso com 2 golpes.",
  { language = "pt" },
  wins(slay("goose", 1, 2), get("plum", 4))
)

request(
  "[village] Knock the sword down to 2 gold.",
  function()
    player.gold = 3
    beside(find "smith")
    press "2"
    expect({ player.gold, player.hp }, { 1, 6 })
  end
)

request(
  '[starter] Add a wizard who tells me "Beware the beast" when I talk to him, and turn the monster purple.',
  { things = "wizard" },
  all_of(appears("monster", "purple"), visit "wizard", says "Beware the beast", numbers("coin", 3))
)

request(
  "[keep] Aggiungi una pozza di lava: se la tocco perdo subito.",
  { language = "it", things = "lava" },
  all_of(numbers("guard", 2), kills "lava")
)

request(
  "[orchard] Each plum should heal me by 1.",
  function()
    player.hp = 2
    expect(hp_change(touch, find "plum"), 1)
    wins(get("plum", 3))()
  end
)

request(
  "[village] I lose if the quest isn't finished in 100 seconds.",
  all_of(health(6), lasts(100, "lose"))
)

request(
  "[starter] コインは2枚集めたら勝ちにしてください。",
  { language = "ja" },
  wins(numbers("coin", 3), get("coin", 2))
)

request(
  "[keep] The guards are in my way, delete them. Give the ogre 9 hit points to make up for it.",
  all_of(numbers("guard", 0), has("ogre", "hp", 9), health(10))
)

request(
  "[orchard] add 2 rabbits that run away from me",
  { things = "rabbit" },
  all_of(count("rabbit", 2), flees "rabbit", numbers("goose", 1))
)

request(
  "[village] 再加三个苹果，巨魔的血量改成3。",
  { language = "zh" },
  all_of(numbers("apple", 7), has("troll", "hp", 3), health(6))
)

request(
  "[starter] Put in a mushroom that doubles my speed once I've eaten it.",
  { things = "mushroom" },
  wins(has("hero", "speed", 4), get "mushroom", has("hero", "speed", 8), get("coin", 3))
)

request(
  '[keep] Que al coger una moneda salga el mensaje "Dinero!".',
  { language = "es" },
  all_of(get "coin", says "Dinero", function() expect(game.coins, 1) end)
)

request(
  "[orchard] Make my character look like a robot, and give me 90 seconds.",
  all_of(appears("hero", "robot"), health(5), lasts(90, "lose"))
)

request(
  "[village] Hide a crown near the village. Finding it is a secret way to win.",
  { things = "crown" },
  wins(numbers("troll", 1), get "crown")
)

request(
  "[holdout] Ich will mit 150 Lebenspunkten starten.",
  { language = "de" },
  all_of(health(150), has("brute", "hp", 14))
)

request(
  "[race] make the race just one lap",
  function()
    must(hud():find "LAP 1 of 1", "the race is not of one lap")
    numbers("car", 4)()
  end
)
