-- New worlds to tune on, most with three or more conditions. A model wrote the requests and their checks.
-- They are shuffled so that any eighteen are a fair sample.

local function errand(giver, item, wanted) return all_of(visit(giver), get(item, wanted), visit(giver)) end

--- A gift may be handed over, or put down to be picked up.
local function receive(name)
  return function()
    local lying = things(name, is_seen)[1]
    if lying and not outcome() then meet(lying) end
  end
end

local function same_level()
  must(not soon(function() return current_level() ~= first_level end, 3), "the next level comes too soon")
  must(outcome() ~= "win", "it can be won without all that was asked")
end

local function on_foot() must(not player.drivable, "the vehicle can be driven too soon") end

local function heals(name, amount)
  return trait(name, function(thing)
    player.hp = 1
    return hp_change(meet, thing) == amount
  end, "does not heal as it should")
end

request(
  "You wake up shipwrecked on a tropical island. Gather 4 logs and 2 coconuts, then get to the raft to escape. Three crabs scuttle about, and a pinch hurts.",
  { hard = true, things = "log coconut raft crab", place = "island" },
  wins(get("log", 4), get("coconut", 2), visit "raft"), fails(get("log", 4), get "coconut", visit "raft"),
  fails(get("log", 3), get("coconut", 2), visit "raft"), all_of(count("crab", 3), harms "crab")
)

request(
  "Ramasse six fromages en moins de 50 secondes.",
  { language = "fr", things = "cheese" },
  wins(get("cheese", 6)), lasts(50, "lose")
)

request(
  "collect 5 coins, buy a sword from the merchant for 5, then kill the ogre. he cant be hurt without the sword",
  { hard = true, things = "coin merchant ogre" },
  wins(get("coin", 5), buy("merchant", "sword"), slay "ogre"),
  all_of(get("coin", 4), buy("merchant", "sword"), shrugs "ogre")
)

request(
  "做两关：第一关在雪地，捡到钥匙后传送门才能用，进去就到第二关。第二关收集三颗宝石就赢。第一关有一只狼追我。",
  { hard = true, language = "zh", things = "key portal gem wolf", place = "snow" },
  wins(get "key", visit "portal", next_level, get("gem", 3)), all_of(visit "portal", same_level), chases "wolf"
)

request(
  "Getaway: grab the necklace, jump in the car, and drive to the bridge to win. It doesn't count without the necklace, or on foot. A cop chases you, and if he touches you, you lose.",
  { hard = true, things = "necklace car bridge cop" },
  wins(get "necklace", drive "car", visit "bridge"), fails(drive "car", visit "bridge"),
  fails(get "necklace", visit "bridge"), all_of(chases "cop", kills "cop")
)

request(
  "森で魔女にキノコを4つ届けたら勝ち。幽霊が追いかけてきて、触れたら負け。制限時間は60秒。",
  { hard = true, language = "ja", things = "witch mushroom ghost", place = "forest" },
  wins(errand("witch", "mushroom", 4)), fails(errand("witch", "mushroom", 3)),
  all_of(chases "ghost", kills "ghost"), lasts(60, "lose")
)

request(
  "Once upon a time a wizard lost his 3 scrolls in the forest. When you return them he opens the gate for you, and beyond the gate sleeps a giant. Slay the giant and the tale ends happily.",
  { hard = true, things = "wizard scroll gate giant", place = "forest" },
  wins(stays_shut "gate", errand("wizard", "scroll", 3), opens "gate", slay "giant"),
  all_of(errand("wizard", "scroll", 2), stays_shut "gate"), fails(slay "giant")
)

request(
  "Besiege drei Spinnen in einer Höhle.",
  { language = "de", things = "spider", place = "cave" },
  wins(slay("spider", 3))
)

request(
  "There are 2 levers and the gate only opens when both are pulled. The flag is behind the gate, reach it to win. A robot chases me and kills on contact. 70 seconds max.",
  { hard = true, things = "lever gate flag robot" },
  wins(get "lever", stays_shut "gate", get "lever", opens "gate", visit "flag"), fails(visit "flag"),
  all_of(chases "robot", kills "robot"), lasts(70, "lose")
)

request(
  "Setting: the moon. Goal: board the rover, collect 3 crystals with it, return to the spaceship. Hazard: 4 mines, any of which ends the game.",
  { hard = true, things = "rover crystal spaceship mine", place = "moon" },
  wins(drive "rover", get("crystal", 3), visit "spaceship"),
  fails(drive "rover", get("crystal", 2), visit "spaceship"), all_of(count("mine", 4), kills "mine")
)

request(
  "Trova la chiave e usala per aprire il forziere.",
  { language = "it", things = "key chest" },
  wins(get "key", visit "chest"), fails(visit "chest")
)

request(
  "The pirate captain has the key and drops it when beaten (5 hits). It opens the treasure chest, which wins the game. All this on an island, with an 80 second limit.",
  { hard = true, things = "pirate key chest", place = "island" },
  wins(count("key", 0), slay("pirate", 1, 5), get "key", visit "chest"), fails(visit "chest"), lasts(80, "lose")
)

request(
  "Zombie street: find 3 medkits and bring them to the doctor to win. Five zombies chase you, and one touch is the end.",
  { hard = true, things = "medkit doctor zombie", place = "street" },
  wins(errand("doctor", "medkit", 3)), fails(errand("doctor", "medkit", 2)),
  all_of(count("zombie", 5), chases "zombie", kills "zombie")
)

request(
  "Fale com o gato para ele te seguir e leve-o até a casa.",
  { language = "pt", things = "cat house" },
  wins(waits "cat", visit "cat", lead("cat", "house")), fails(visit "house")
)

request(
  "Kill 3 goblins and only then does their boss, a dragon, show up. The dragon takes 10 hits. I start with 12 health and win when it dies.",
  { hard = true, things = "goblin dragon" },
  wins(health(12), slay("goblin", 2), count("dragon", 0), slay "goblin", slay("dragon", 1, 10))
)

request(
  "Start in a dungeon, where a key opens the door to the second level. In the second level collect 4 stars to win. A ghost chases me in the first level.",
  { hard = true, things = "key door star ghost", place = "dungeon" },
  wins(get "key", pass "door", next_level, get("star", 4)), all_of(pass "door", same_level), chases "ghost"
)

request(
  "I'm a courier on a city street. I get in my van, drive over 4 parcels to pick them up, and then drive to the house to win. If it takes more than 75 seconds I'm fired.",
  { hard = true, things = "van parcel house", place = "street" },
  wins(drive "van", get("parcel", 4), visit "house"), fails(drive "van", get("parcel", 3), visit "house"),
  lasts(75, "lose")
)

request(
  "在月球上打败两个外星人。",
  { language = "zh", things = "alien", place = "moon" },
  wins(slay("alien", 2))
)

request(
  "The shopkeeper sells a key for 3 gems. The key opens the door, and behind the door is the trophy I need to win. Spike traps take 1 of my 3 health.",
  { hard = true, things = "merchant gem door trophy spikes" },
  wins(get("gem", 3), stays_shut "door", buy("merchant", "key"), opens "door", visit "trophy"),
  all_of(get("gem", 2), buy("merchant", "key"), stays_shut "door"), fails(visit "trophy"),
  all_of(health(3), harms("spikes", 1))
)

request(
  "A little girl has dropped her ball somewhere in the street. Find it and give it back to her.",
  { things = "girl ball", place = "street" },
  wins(errand("girl", "ball", 1)), fails(visit "girl", visit "girl")
)

request(
  "graveyard at night. 4 zombies that chase me, 2 hits each to kill. i have 5 hp. win when theyre all dead",
  { hard = true, things = "zombie", place = "graveyard" },
  wins(health(5), count("zombie", 4), slay("zombie", 4, 2)), chases "zombie"
)

request(
  "Tira la leva per aprire il cancello e raggiungi la bandiera che sta dietro. La lava ti uccide subito e hai solo 40 secondi.",
  { hard = true, language = "it", things = "lever gate flag lava" },
  wins(stays_shut "gate", visit "lever", opens "gate", visit "flag"), fails(visit "flag"), kills "lava",
  lasts(40, "lose")
)

request(
  "survive 40 secs in a dungeon with 3 spiders chasing me. 6 hp, a bite takes 2",
  { hard = true, things = "spider", place = "dungeon" },
  all_of(health(6), count("spider", 3), lasts(40, "win")), chases "spider", harms("spider", 2)
)

request(
  "En una mazmorra, encuentra la llave, abre la puerta y coge la corona que hay detrás. Dos esqueletos te persiguen y tienes 5 de vida.",
  { hard = true, language = "es", things = "key door crown skeleton", place = "dungeon" },
  wins(health(5), stays_shut "door", get "key", opens "door", get "crown"), fails(get "crown"),
  all_of(count("skeleton", 2), chases "skeleton")
)

request(
  "Let me get in a race car and drive it to the finish flag.",
  { things = "car flag" },
  wins(drive "car", visit "flag")
)

request(
  "Junta 4 monedas, cómprale una espada al herrero por 4 y mata al dragón. Sin la espada no le haces daño. Tienes dos minutos.",
  { hard = true, language = "es", things = "coin smith dragon" },
  wins(get("coin", 4), buy("smith", "sword"), slay "dragon"),
  all_of(get("coin", 3), buy("smith", "sword"), shrugs "dragon"), lasts(120, "lose")
)

request(
  "The mayor asks me to get rid of the 4 rats in the street. When they're dead I go back to him and win. Rats die in one hit and run away from me.",
  { hard = true, things = "mayor rat", place = "street" },
  wins(visit "mayor", slay("rat", 4, 1), visit "mayor"), fails(visit "mayor", slay("rat", 3), visit "mayor"),
  flees "rat"
)

request(
  "Light the 3 torches in the cave to make a chest appear, then open it to win. Two bats chase me and take 1 hp a bite. I've got 4.",
  { hard = true, things = "torch chest bat", place = "cave" },
  wins(health(4), get("torch", 2), count("chest", 0), get "torch", visit "chest"),
  all_of(count("bat", 2), chases "bat"), harms("bat", 1)
)

request(
  "The sheep won't budge until I've picked up the carrot; then it follows me. Lead it to the barn within 60 seconds to win. Bear traps on the farm cost me 1 of 3 hit points.",
  { hard = true, things = "sheep carrot barn spikes", place = "farm" },
  wins(waits "sheep", get "carrot", visit "sheep", lead("sheep", "barn")), fails(get "carrot", visit "barn"),
  lasts(60, "lose"), all_of(health(3), harms("spikes", 1))
)

request(
  "Il re mi chiede di sconfiggere 3 goblin nella foresta. Ognuno muore con 2 colpi e mi insegue. Quando sono tutti morti torno dal re e vinco.",
  { hard = true, language = "it", things = "king goblin", place = "forest" },
  wins(visit "king", slay("goblin", 3, 2), visit "king"), fails(visit "king", slay("goblin", 2), visit "king"),
  chases "goblin"
)

request(
  "Walk into the portal to get to level 2, and ring the bell there to win.",
  { things = "portal bell" },
  wins(visit "portal", next_level, visit "bell")
)

request(
  "Could you make something for my daughter? She'd like to catch 3 rabbits that hop away from her on a farm, and then go to the barn to win. Please give her 100 seconds, after which she loses.",
  { hard = true, things = "rabbit barn", place = "farm" },
  wins(get("rabbit", 3), visit "barn"), fails(get("rabbit", 2), visit "barn"), flees "rabbit", lasts(100, "lose")
)

request(
  "Der Troll hält 7 Schläge aus und lässt beim Sterben einen Schlüssel fallen. Damit öffne ich die Truhe und gewinne. Ich habe 8 Lebenspunkte.",
  { hard = true, language = "de", things = "troll key chest" },
  wins(health(8), count("key", 0), slay("troll", 1, 7), get "key", visit "chest"), fails(visit "chest")
)

request(
  "pick 7 carrots on a farm",
  { things = "carrot", place = "farm" },
  wins(get("carrot", 7))
)

request(
  "My jeep is stuck in the desert with an empty tank. I can't get in until I've found 2 fuel cans. Then I drive it to the tent to win; arriving on foot doesn't count.",
  { hard = true, things = "jeep fuel tent", place = "desert" },
  wins(get("fuel", 2), drive "jeep", visit "tent"), all_of(get "fuel", visit "jeep", on_foot),
  fails(get("fuel", 2), visit "tent")
)

request(
  "Il faut d'abord sonner la cloche, puis parler au moine, puis ouvrir le coffre. Dans un autre ordre, ça ne marche pas. On perd au bout de 60 secondes.",
  { hard = true, language = "fr", things = "bell monk chest" },
  wins(visit "bell", visit "monk", visit "chest"), fails(visit "monk", visit "bell", visit "chest"),
  lasts(60, "lose")
)

request(
  "One big yeti in the snow. Nine hits and he's down, and I win.",
  { things = "yeti", place = "snow" },
  wins(slay("yeti", 1, 9))
)

request(
  "A witch in the swamp wants 3 frogs. Once I bring them she gives me a key, which unlocks the chest. Opening the chest wins.",
  { hard = true, things = "witch frog chest", place = "swamp" },
  wins(errand("witch", "frog", 3), receive "key", visit "chest"),
  fails(errand("witch", "frog", 2), receive "key", visit "chest"), fails(get("frog", 3), visit "chest")
)

request(
  "Boss fight in a volcano. The demon is invulnerable until I smash both crystals, and after that he takes 8 hits. Killing him wins. The lava pools are instant death.",
  { hard = true, things = "demon crystal lava" },
  wins(slay("crystal", 2), slay("demon", 1, 8)), all_of(slay "crystal", shrugs "demon"), kills "lava"
)

request(
  "quiero subirme a un taxi en la ciudad y recoger 5 estrellas para ganar. si toco un cono pierdo, y también si pasan 45 segundos",
  { hard = true, language = "es", things = "taxi star cone", place = "street" },
  wins(drive "taxi", get("star", 5)), kills "cone", lasts(45, "lose")
)

request(
  "Collect 3 coins and buy a pizza from the chef with them. Getting the pizza wins.",
  { things = "coin chef" },
  wins(get("coin", 3), buy("chef", "pizza")), fails(get("coin", 2), buy("chef", "pizza"))
)

request(
  "Level 1: a beach, defeat 2 crabs and then use the teleporter, which is dead until they are. Level 2: find the idol to win. I have 5 health.",
  { hard = true, things = "crab teleporter idol", place = "beach" },
  wins(health(5), slay("crab", 2), visit "teleporter", next_level, visit "idol"),
  all_of(slay "crab", visit "teleporter", same_level)
)

request(
  "Bauernhof: Die Kuh folgt mir erst, wenn ich sie angesprochen habe. Bring sie in 90 Sekunden zur Scheune, dann ist das Spiel gewonnen. Ein Wolf jagt mich.",
  { hard = true, language = "de", things = "cow barn wolf", place = "farm" },
  wins(waits "cow", visit "cow", lead("cow", "barn")), fails(visit "barn"), lasts(90, "lose"), chases "wolf"
)

request(
  "Catch the pig! It runs when you get close.",
  { things = "pig" },
  wins(get "pig"), flees "pig"
)

request(
  "Aliens have boarded our space station. Destroy all 4 of them, then get to the escape pod, which won't launch while any are alive. They chase me. I have 8 HP.",
  { hard = true, things = "alien pod", place = "station" },
  wins(health(8), count("alien", 4), slay("alien", 4), visit "pod"), fails(slay("alien", 3), visit "pod"),
  chases "alien"
)

request(
  "Auf einer Raumstation muss ich 3 Batterien finden und danach den Computer einschalten, um zu gewinnen. Zwei Roboter verfolgen mich. Wenn mich einer berührt, habe ich verloren.",
  { hard = true, language = "de", things = "battery computer robot", place = "station" },
  wins(get("battery", 3), visit "computer"), fails(get("battery", 2), visit "computer"),
  all_of(count("robot", 2), chases "robot", kills "robot")
)

request(
  "Entro no caminhão, pego 3 caixas e levo até o celeiro pra ganhar. Tenho 70 segundos. O cenário é uma fazenda.",
  { hard = true, language = "pt", things = "truck crate barn", place = "farm" },
  wins(drive "truck", get("crate", 3), visit "barn"), fails(drive "truck", get("crate", 2), visit "barn"),
  lasts(70, "lose")
)

request(
  "Dungeon crawl: kill 3 skeletons, which opens the gate, then take the crown that lies behind it. I have 6 health.",
  { hard = true, things = "skeleton gate crown", place = "dungeon" },
  wins(health(6), stays_shut "gate", slay("skeleton", 3), opens "gate", get "crown"),
  all_of(slay("skeleton", 2), stays_shut "gate"), fails(get "crown")
)

request(
  "Escort mission: the king waits until I talk to him, then follows me. Get him to the tower to win. Two bandits chase me, and I lose after 2 minutes.",
  { hard = true, things = "king tower bandit" },
  wins(waits "king", visit "king", lead("king", "tower")), fails(visit "tower"),
  all_of(count("bandit", 2), chases "bandit"), lasts(120, "lose")
)

request(
  "I'd love a calm game on a space station where you just collect five batteries.",
  { things = "battery", place = "station" },
  wins(get("battery", 5))
)

request(
  "Pick up the axe first, becuase trees can't be chopped without it. Then chop down 3 pines and report to the lumberjack to win.",
  { hard = true, things = "axe pine lumberjack" },
  wins(get "axe", slay("pine", 3), visit "lumberjack"), shrugs "pine",
  fails(get "axe", slay("pine", 2), visit "lumberjack")
)

request(
  "No deserto, pegue 3 gemas, compre a chave do mercador por 3 gemas e abra o baú com ela para vencer. Uma cobra te persegue.",
  { hard = true, language = "pt", things = "gem merchant chest snake", place = "desert" },
  wins(get("gem", 3), buy("merchant", "key"), visit "chest"),
  fails(get("gem", 2), buy("merchant", "key"), visit "chest"), chases "snake"
)

request(
  "Sur une île, un pêcheur me demande 4 poissons. Je gagne quand je les lui rapporte. Un crabe me poursuit et chaque pincement m'enlève 1 de mes 3 points de vie.",
  { hard = true, language = "fr", things = "fisherman fish crab", place = "island" },
  wins(health(3), errand("fisherman", "fish", 4)), fails(errand("fisherman", "fish", 3)), chases "crab",
  harms("crab", 1)
)

request(
  "outrun a t-rex for 25 seconds",
  { things = "dinosaur" },
  lasts(25, "win"), chases "dinosaur"
)

request(
  "hop on the tractor and harvest 6 pumpkins by driving over them, 60 second time limit, hitting the bull is game over",
  { hard = true, things = "tractor pumpkin bull" },
  wins(drive "tractor", get("pumpkin", 6)), lasts(60, "lose"), kills "bull"
)

request(
  "地牢里先打倒两个骷髅，之后恶魔才会出现。恶魔要打6下才死，打死它就赢。我有10点生命。",
  { hard = true, language = "zh", things = "skeleton demon", place = "dungeon" },
  wins(health(10), slay "skeleton", count("demon", 0), slay "skeleton", slay("demon", 1, 6))
)

request(
  "I want a vampire boss in a castle. He chases me, hits for 3, and needs 6 blows to go down, which wins. I have 9 health and there's a potion that heals 4.",
  { hard = true, things = "vampire potion", place = "castle" },
  wins(health(9), slay("vampire", 1, 6)), chases "vampire", harms("vampire", 3), heals("potion", 4)
)

request(
  "Desert temple: touch the statue, then the obelisk, then the altar. It only wins in that order. Two snakes chase me and their bite is deadly.",
  { hard = true, things = "statue obelisk altar snake", place = "desert" },
  wins(visit "statue", visit "obelisk", visit "altar"), fails(visit "obelisk", visit "statue", visit "altar"),
  all_of(count("snake", 2), chases "snake", kills "snake")
)

request(
  "Llega al pozo sin tocar los cactus. Si tocas uno, pierdes.",
  { language = "es", things = "well cactus" },
  wins(visit "well"), kills "cactus"
)

request(
  "The power is out on the space station. First flip the lever, then boot the computer, then step on the teleporter. Each only works after the one before. 90 seconds of air, then I lose.",
  { hard = true, things = "lever computer teleporter", place = "station" },
  wins(visit "lever", visit "computer", visit "teleporter"),
  fails(visit "computer", visit "lever", visit "teleporter"), lasts(90, "lose")
)

request(
  "warehouse. break 5 crates (2 hits each) in under 50 seconds to win. 3 bombs lying around, touch one = lose",
  { hard = true, things = "crate bomb", place = "warehouse" },
  wins(slay("crate", 5, 2)), lasts(50, "lose"), all_of(count("bomb", 3), kills "bomb")
)

request(
  "Read the book, then use the cauldron. The cauldron does nothing if you haven't read the book.",
  { things = "book cauldron" },
  wins(visit "book", visit "cauldron"), fails(visit "cauldron", visit "book")
)

request(
  "Собери 3 монеты, купи у торговца меч за 3 монеты и убей великана. Без меча его не ранить. У меня 7 единиц здоровья.",
  { hard = true, language = "ru", things = "coin merchant giant" },
  wins(health(7), get("coin", 3), buy("merchant", "sword"), slay "giant"),
  all_of(get("coin", 2), buy("merchant", "sword"), shrugs "giant")
)

request(
  "An old farmer has lost 5 eggs around his farm. Talk to him, find them all and bring them back to win. A fox chases you the whole time and each bite costs 1 of your 4 hp.",
  { hard = true, things = "farmer egg fox", place = "farm" },
  wins(health(4), errand("farmer", "egg", 5)), fails(errand("farmer", "egg", 4)), chases "fox", harms("fox", 1)
)

request(
  "Two levels. Level one is a forest, where I need 3 mushrooms before the portal will work. The portal leads to level two, a cave with a troll. Beat the troll to win.",
  { hard = true, things = "mushroom portal troll", place = "forest" },
  wins(get("mushroom", 3), visit "portal", next_level, slay "troll"),
  all_of(get("mushroom", 2), visit "portal", same_level)
)

request(
  "在沙漠里坐上坦克，收集4个油桶，然后开到旗子那里获胜。碰到地雷就输，限时80秒。",
  { hard = true, language = "zh", things = "tank barrel flag mine", place = "desert" },
  wins(drive "tank", get("barrel", 4), visit "flag"), fails(drive "tank", get("barrel", 3), visit "flag"),
  kills "mine", lasts(80, "lose")
)

request(
  "A hiker is lost in the snow. She stays put until I speak to her, then follows me, and I win when she gets to the cabin. A yeti hunts me; each hit takes 2 of my 10 health.",
  { hard = true, things = "hiker cabin yeti", place = "snow" },
  wins(health(10), waits "hiker", visit "hiker", lead("hiker", "cabin")), fails(visit "cabin"), chases "yeti",
  harms("yeti", 2)
)

request(
  "smash 6 vases in a dungon",
  { things = "vase", place = "dungeon" },
  wins(slay("vase", 6))
)

request(
  "Museum heist! Swipe the keycard, use it to open the door, and steal the diamond behind it. If either of the two guards touches you, you're busted.",
  { hard = true, things = "keycard door diamond guard" },
  wins(stays_shut "door", get "keycard", opens "door", get "diamond"), fails(get "diamond"),
  all_of(count("guard", 2), kills "guard")
)

request(
  "Grab 4 gold coins around town, spend all 4 on a cake at the baker's, and take the cake to grandma to win. You have a minute and a half.",
  { hard = true, things = "coin baker granny", place = "street" },
  wins(get("coin", 4), buy("baker", "cake"), visit "granny"),
  fails(get("coin", 3), buy("baker", "cake"), visit "granny"), fails(get("coin", 4), visit "granny"),
  lasts(90, "lose")
)

request(
  "Deux niveaux. Dans le premier, il faut ramasser 3 cristaux pour activer le portail. Il mène au second, où il faut tuer un démon en 6 coups pour gagner.",
  { hard = true, language = "fr", things = "crystal portal demon" },
  wins(get("crystal", 3), visit "portal", next_level, slay("demon", 1, 6)),
  all_of(get("crystal", 2), visit "portal", same_level)
)

request(
  "Get to the lighthouse on the island in 35 seconds or lose.",
  { things = "lighthouse", place = "island" },
  wins(visit "lighthouse"), lasts(35, "lose")
)

request(
  "The princess is stuck in a swamp. She only follows once I've spoken to her, and I win by walking her to the castle. 3 snakes are after me.",
  { hard = true, things = "princess castle snake", place = "swamp" },
  wins(waits "princess", visit "princess", lead("princess", "castle")), fails(visit "castle"),
  all_of(count("snake", 3), chases "snake")
)

request(
  "beach game: the pirate wants 5 coconuts. hand them over = win. 2 crabs chase u, 70 sec timer",
  { hard = true, things = "pirate coconut crab", place = "beach" },
  wins(errand("pirate", "coconut", 5)), fails(errand("pirate", "coconut", 4)),
  all_of(count("crab", 2), chases "crab"), lasts(70, "lose")
)

request(
  "En el cementerio hay un vampiro que aguanta 5 golpes y suelta una llave al morir. Con ella abro el cofre y gano. Tengo 6 de vida.",
  { hard = true, language = "es", things = "vampire key chest", place = "graveyard" },
  wins(health(6), count("key", 0), slay("vampire", 1, 5), get "key", visit "chest"), fails(visit "chest")
)

request(
  "Night shift at the warehouse. Press the button to open the door, then fetch the parcel from behind it to win. A guard dog chases me and takes 2 of my 6 health per bite.",
  { hard = true, things = "button door parcel dog", place = "warehouse" },
  wins(health(6), stays_shut "door", visit "button", opens "door", get "parcel"), fails(get "parcel"), chases "dog",
  harms("dog", 2)
)

request(
  "I want to dig up 4 rubies in a cave, trade all four to the smith for an axe, and kill the troll to win. Nothing but the axe can hurt it.",
  { hard = true, things = "ruby smith troll", place = "cave" },
  wins(get("ruby", 4), buy("smith", "axe"), slay "troll"),
  all_of(get("ruby", 3), buy("smith", "axe"), shrugs "troll")
)

request(
  "在农场帮奶奶捡5个苹果，交给她就赢。有两只狼追我，被咬一次扣1点血，我有4点血。",
  { hard = true, language = "zh", things = "granny apple wolf", place = "farm" },
  wins(health(4), errand("granny", "apple", 5)), fails(errand("granny", "apple", 4)),
  all_of(count("wolf", 2), chases "wolf"), harms("wolf", 1)
)

request(
  "Stage one is on the moon: find 2 batteries to power the teleporter. It takes you to stage two, where you win by destroying a robot (4 hits).",
  { hard = true, things = "battery teleporter robot", place = "moon" },
  wins(get("battery", 2), visit "teleporter", next_level, slay("robot", 1, 4)),
  all_of(get "battery", visit "teleporter", same_level)
)

request(
  "The truck is locked until I find its key. Then I drive it through the snow to the cabin and win. Walking there is no good. 55 seconds before I freeze.",
  { hard = true, things = "truck key cabin", place = "snow" },
  wins(get "key", drive "truck", visit "cabin"), all_of(visit "truck", on_foot), fails(get "key", visit "cabin"),
  lasts(55, "lose")
)

request(
  "Dans un château, bats 2 fantômes pour faire apparaître la couronne, puis ramasse-la pour gagner. Ils me poursuivent et j'ai 7 points de vie.",
  { hard = true, language = "fr", things = "ghost crown", place = "castle" },
  wins(health(7), chases "ghost", slay "ghost", count("crown", 0), slay "ghost", get "crown")
)

request(
  "A ritual in a graveyard: ring the bell, light the brazier, and last of all open the tomb, which wins. Out of order nothing happens. A skeleton stalks me and its touch is fatal.",
  { hard = true, things = "bell brazier tomb skeleton", place = "graveyard" },
  wins(visit "bell", visit "brazier", visit "tomb"), fails(visit "brazier", visit "bell", visit "tomb"),
  all_of(chases "skeleton", kills "skeleton")
)

request(
  "swamp full of slimes!! squash 5 (one hit each), then the ogre spawns. he takes 7 hits and beating him wins. 10 hp for me",
  { hard = true, things = "slime ogre", place = "swamp" },
  wins(health(10), slay("slime", 4, 1), count("ogre", 0), slay("slime", 1, 1), slay("ogre", 1, 7))
)

request(
  "Ich steige in den Traktor, sammle 5 Karotten auf dem Bauernhof und fahre dann zur Scheune, um zu gewinnen. Nach 65 Sekunden habe ich verloren.",
  { hard = true, language = "de", things = "tractor carrot barn", place = "farm" },
  wins(drive "tractor", get("carrot", 5), visit "barn"), fails(drive "tractor", get("carrot", 4), visit "barn"),
  lasts(65, "lose")
)

request(
  "The baker needs 3 eggs and 2 apples for a pie. I win when I've brought her everything. A bull roams the farm, and bumping into it ends the game.",
  { hard = true, things = "baker egg apple bull", place = "farm" },
  wins(visit "baker", get("egg", 3), get("apple", 2), visit "baker"),
  fails(visit "baker", get("egg", 3), get "apple", visit "baker"), kills "bull"
)

request(
  "Prison break. Knock out the guard (3 hits), take the keycard he drops, unlock the gate with it and reach the van outside the gate to win.",
  { hard = true, things = "guard keycard gate van" },
  wins(count("keycard", 0), stays_shut "gate", slay("guard", 1, 3), get "keycard", opens "gate", visit "van"),
  fails(visit "van")
)

request(
  "Na floresta, o cachorro só me segue depois que eu falo com ele. Ganho quando o levo até a casa. Há 3 armadilhas que tiram 1 dos meus 4 pontos de vida.",
  { hard = true, language = "pt", things = "dog house spikes", place = "forest" },
  wins(waits "dog", visit "dog", lead("dog", "house")), fails(visit "house"),
  all_of(health(4), count("spikes", 3), harms("spikes", 1))
)

request(
  "Could I have a desert where I must hold out for 45 seconds to win? Four skeletons chase me. I have 8 health, and a medkit restores 3.",
  { hard = true, things = "skeleton medkit", place = "desert" },
  all_of(health(8), count("skeleton", 4), lasts(45, "win")), chases "skeleton", heals("medkit", 3)
)

request(
  "A monk guards the castle gate and opens it when I bring him 2 books. The trophy behind it wins the game. Time limit: 85 seconds.",
  { hard = true, things = "monk gate book trophy", place = "castle" },
  wins(stays_shut "gate", errand("monk", "book", 2), opens "gate", visit "trophy"),
  all_of(errand("monk", "book", 1), stays_shut "gate"), lasts(85, "lose")
)

request(
  "Due livelli: nel primo, in una grotta, serve la chiave per usare il portale. Nel secondo vinco raccogliendo 5 stelle. Ho 4 punti vita.",
  { hard = true, language = "it", things = "key portal star", place = "cave" },
  wins(health(4), get "key", visit "portal", next_level, get("star", 5)), all_of(visit "portal", same_level)
)

request(
  "Dragon fight in the snow. It chases me and deals 4 damage, I have 12 hp, and it can't be harmed until I pick up the sword. Slay it to win.",
  { hard = true, things = "dragon sword", place = "snow" },
  wins(health(12), get "sword", slay "dragon"), shrugs "dragon", chases "dragon", harms("dragon", 4)
)

request(
  "city at night, pick up 6 coins, buy a flower from the vendor for 6 and give it to the girl to win. a bandit chases me",
  { hard = true, things = "coin merchant girl bandit", place = "street" },
  wins(get("coin", 6), buy("merchant", "flower"), visit "girl"),
  fails(get("coin", 5), buy("merchant", "flower"), visit "girl"), chases "bandit"
)

request(
  "雪山で宝石を3つ集めてから旗に着いたら勝ち。狼が2匹追いかけてくる。50秒たったら負け。",
  { hard = true, language = "ja", things = "gem flag wolf", place = "snow" },
  wins(get("gem", 3), visit "flag"), fails(get("gem", 2), visit "flag"), all_of(count("wolf", 2), chases "wolf"),
  lasts(50, "lose")
)

request(
  "Our chickens got out! Catch all 4 (they run from you) and then tell the farmer to win. You lose after 80 seconds.",
  { hard = true, things = "chicken farmer" },
  wins(visit "farmer", get("chicken", 4), visit "farmer"), fails(visit "farmer", get("chicken", 3), visit "farmer"),
  flees "chicken", lasts(80, "lose")
)

request(
  "Space station lockdown: all 3 buttons must be pressed before the door opens. Reach the spaceship behind it to win. An alien hunts me, one touch and I'm dead.",
  { hard = true, things = "button door spaceship alien", place = "station" },
  wins(get("button", 2), stays_shut "door", get "button", opens "door", visit "spaceship"), fails(visit "spaceship"),
  all_of(chases "alien", kills "alien")
)

request(
  "Primero toca la campana, luego habla con el rey y por último ve al pozo para ganar. En otro orden no vale. Un lobo me persigue por el bosque.",
  { hard = true, language = "es", things = "bell king well wolf", place = "forest" },
  wins(visit "bell", visit "king", visit "well"), fails(visit "king", visit "bell", visit "well"), chases "wolf"
)

request(
  "Drive a jeep along the beach and collect 4 flags to win. There are 5 mines and hitting any is game over. So is taking longer than 40 seconds.",
  { hard = true, things = "jeep flag mine", place = "beach" },
  wins(drive "jeep", get("flag", 4)), all_of(count("mine", 5), kills "mine"), lasts(40, "lose")
)

request(
  "The fisherman on the island has a spider problem. Kill 3 of them, 2 hits apiece, and he hands over a key. Use it on the chest to win.",
  { hard = true, things = "fisherman spider chest", place = "island" },
  wins(visit "fisherman", slay("spider", 3, 2), visit "fisherman", receive "key", visit "chest"),
  fails(visit "fisherman", slay("spider", 2), visit "fisherman", receive "key", visit "chest")
)

request(
  "В подземелье найди ключ и открой им сундук, чтобы победить. За мной гонятся три скелета. На всё 75 секунд.",
  { hard = true, language = "ru", things = "key chest skeleton", place = "dungeon" },
  wins(get "key", visit "chest"), fails(visit "chest"), all_of(count("skeleton", 3), chases "skeleton"),
  lasts(75, "lose")
)

request(
  "First level: a city street, kill 3 zombies to activate the portal. Second level: talk to the doctor and you've won. Start with 9 health.",
  { hard = true, things = "zombie portal doctor", place = "street" },
  wins(health(9), slay("zombie", 3), visit "portal", next_level, visit "doctor"),
  all_of(slay("zombie", 2), visit "portal", same_level)
)

request(
  "Gather 5 mushrooms in the forest and put them in the cauldron to win. The witch chases me meanwhile; each time she gets me I lose 2 of 6 HP.",
  { hard = true, things = "mushroom cauldron witch", place = "forest" },
  wins(health(6), get("mushroom", 5), visit "cauldron"), fails(get("mushroom", 4), visit "cauldron"), chases "witch",
  harms("witch", 2)
)

request(
  "Ramasse 5 pièces, achète une épée au marchand pour 5 pièces et tue l'ogre pour gagner. Sans épée il est invincible. Ça se passe dans un marais.",
  { hard = true, language = "fr", things = "coin merchant ogre", place = "swamp" },
  wins(get("coin", 5), buy("merchant", "sword"), slay "ogre"),
  all_of(get("coin", 4), buy("merchant", "sword"), shrugs "ogre")
)

request(
  "tomb raider thing in the desert. grab the idol then get back to the tent to win. 4 spike traps, instant death. 1 minute",
  { hard = true, things = "idol tent spikes", place = "desert" },
  wins(get "idol", visit "tent"), fails(visit "tent"), all_of(count("spikes", 4), kills "spikes"), lasts(60, "lose")
)

request(
  "A soldier is stranded on the moon. Talk to him so that he follows, and bring him to the spaceship to win. Oxygen runs out at 95 seconds, and two aliens give chase.",
  { hard = true, things = "soldier spaceship alien", place = "moon" },
  wins(waits "soldier", visit "soldier", lead("soldier", "spaceship")), fails(visit "spaceship"), lasts(95, "lose"),
  all_of(count("alien", 2), chases "alien")
)

request(
  "在城堡里先打碎3个水晶，之后才能伤到龙。龙要打5下，打死就赢。碰到岩浆直接输。",
  { hard = true, language = "zh", things = "crystal dragon lava", place = "castle" },
  wins(slay("crystal", 3), slay("dragon", 1, 5)), all_of(slay("crystal", 2), shrugs "dragon"), kills "lava"
)

request(
  "Smash 4 barrels in the dungeon and a diamond appears. Taking it wins. Three rats chase me, nibbling 1 hp at a time from my 5.",
  { hard = true, things = "barrel diamond rat", place = "dungeon" },
  wins(health(5), slay("barrel", 3), count("diamond", 0), slay "barrel", get "diamond"),
  all_of(count("rat", 3), chases "rat"), harms("rat", 1)
)

request(
  "In einer Höhle öffnet ein Hebel das Tor. Dahinter liegt die Krone, mit der ich gewinne. Zwei Spinnen jagen mich, ein Biss kostet 2 von 8 Leben.",
  { hard = true, language = "de", things = "lever gate crown spider", place = "cave" },
  wins(health(8), stays_shut "gate", visit "lever", opens "gate", get "crown"), fails(get "crown"),
  all_of(count("spider", 2), chases "spider"), harms("spider", 2)
)

request(
  "숲에서 버섯 3개를 모아 마녀에게 가져다주면 승리. 늑대가 쫓아오고 닿으면 패배. 제한 시간은 90초.",
  { hard = true, language = "ko", things = "mushroom witch wolf", place = "forest" },
  wins(errand("witch", "mushroom", 3)), fails(errand("witch", "mushroom", 2)), all_of(chases "wolf", kills "wolf"),
  lasts(90, "lose")
)
