-- Games of three or more conditions. A model wrote these requests and their checks. Never tune on them.

request(
  "Dungeon crawl. An orc has the key and drops it when killed. The key opens a locked door, and behind the door is a "
    .. "golden idol - take it to win. Spike traps hurt you.",
  { hard = true, things = "orc door idol spikes key", place = "dungeon" },
  wins(count("key", 0), stays_shut "door", slay "orc", get "key", opens "door", get "idol"),
  fails(get "idol"), harms "spikes"
)

request(
  "Collect 6 crystals and get back to the spaceship within 60 seconds. Two aliens chase you, and if one touches you "
    .. "it's over.",
  { hard = true, things = "crystal rocket alien" },
  wins(count("alien", 2), get("crystal", 6), visit "rocket"), fails(get("crystal", 5), visit "rocket"),
  lasts(60, "lose"), chases "alien", kills "alien"
)

request(
  "The king asks you to slay a dragon. You can't hurt it without the sword, which is lying somewhere nearby. Once "
    .. "it's dead, go back to the king to win.",
  { hard = true, things = "king dragon sword" },
  wins(visit "king", get "sword", slay "dragon", visit "king"),
  fails(visit "king", get "sword", visit "king"), all_of(visit "king", shrugs "dragon")
)

request(
  "Pick up coins and buy an axe from the blacksmith for 4 of them. Only the axe can hurt the minotaur. He takes 6 "
    .. "hits, and killing him wins.",
  { hard = true, things = "coin smith minotaur" },
  wins(get("coin", 4), buy("smith", "axe"), slay("minotaur", 1, 6)),
  all_of(get("coin", 3), buy("smith", "axe"), shrugs "minotaur"), all_of(get("coin", 4), shrugs "minotaur")
)

request(
  "Escort a scientist down the street to the ambulance. She starts following when you talk to her. 3 zombies chase "
    .. "you and their bites hurt, and you only have 90 seconds.",
  { hard = true, things = "scientist ambulance zombie", place = "street" },
  wins(count("zombie", 3), waits "scientist", visit "scientist", lead("scientist", "ambulance")),
  fails(visit "ambulance"), chases "zombie", harms "zombie", lasts(90, "lose")
)

request(
  "Level 1 is a forest: collect 3 pears to make the portal work. Level 2 has a troll who takes 5 hits. Beat him to win.",
  { hard = true, things = "pear portal troll", place = "forest" },
  wins(get("pear", 3), visit "portal", next_level, slay("troll", 1, 5)),
  fails(get("pear", 2), visit "portal", slay "troll")
)

request(
  "ok so you're a delivery guy. grab the 3 packages, get in the truck and drive to the warehouse. showing up on foot "
    .. "or without all the packages doesn't count. 2 minute limit",
  { hard = true, things = "package truck warehouse" },
  wins(get("package", 3), drive "truck", visit "warehouse"), fails(get("package", 3), visit "warehouse"),
  fails(get("package", 2), drive "truck", visit "warehouse"), lasts(120, "lose")
)

request(
  "Temple puzzle: touch the statue, then the obelisk, then the altar. Any other order doesn't win. Stepping in acid "
    .. "kills you, and there's a 50 second limit.",
  { hard = true, things = "statue obelisk altar acid", place = "temple" },
  wins(visit "statue", visit "obelisk", visit "altar"), fails(visit "obelisk", visit "statue", visit "altar"),
  fails(visit "statue", visit "altar", visit "obelisk"), kills "acid", lasts(50, "lose")
)

request(
  "Farm chores! Gather 4 eggs and 2 bottles of milk, then hand them to the farmer. Watch out for the bull, he charges "
    .. "at you and one hit ends the game.",
  { hard = true, things = "egg milk farmer bull", place = "farm" },
  wins(visit "farmer", get("egg", 4), get("milk", 2), visit "farmer"),
  fails(visit "farmer", get("egg", 3), get("milk", 2), visit "farmer"),
  fails(visit "farmer", get("egg", 4), get("milk", 1), visit "farmer"), chases "bull", kills "bull"
)

request(
  "I start with 4 health. There are five rats in the cellar and each bite takes 1. I have to kill them all and then "
    .. "get to the ladder, which shouldn't work while any rat is alive.",
  { hard = true, things = "rat ladder", place = "dungeon" },
  wins(health(4), count("rat", 5), slay("rat", 5), visit "ladder"), fails(slay("rat", 4), visit "ladder"),
  harms("rat", 1)
)

request(
  "On a space station, find the keycard that opens the airlock, destroy the 2 security drones, and reach the "
    .. "teleporter behind the airlock. It won't work while a drone is left.",
  { hard = true, things = "keycard airlock drone teleporter", place = "station" },
  wins(stays_shut "airlock", get "keycard", opens "airlock", slay("drone", 2), visit "teleporter"),
  fails(get "keycard", visit "airlock", slay "drone", visit "teleporter"), fails(slay("drone", 2), visit "teleporter")
)

request(
  "Treasure hunt on a tropical island. Get 5 gold ingots, don't touch the crabs (instant loss), and go to the rowboat "
    .. "once you have all five. You've got a minute and a half.",
  { hard = true, things = "ingot crab boat", place = "island" },
  wins(get("ingot", 5), visit "boat"), fails(get("ingot", 4), visit "boat"), kills "crab", lasts(90, "lose")
)

request(
  "Heist in two levels. Level one is a street, where you need to find the keycard before the door lets you in. Level "
    .. "two is the vault: steal 3 diamonds to win. Touch a security robot in there and you lose.",
  { hard = true, things = "keycard door diamond robot", place = "street" },
  wins(get "keycard", pass "door", next_level, get("diamond", 3)), fails(pass "door", get("diamond", 3)),
  all_of(get "keycard", pass "door", kills "robot")
)

request(
  "El pescador te pide 4 peces. Cuando se los llevas te da una llave, y con la llave abres el cofre para ganar. "
    .. "Tienes 2 minutos.",
  { hard = true, language = "es", things = "fisherman fish chest" },
  wins(visit "fisherman", get("fish", 4), count("key", 0), buy("fisherman", "key"), visit "chest"),
  fails(visit "fisherman", get("fish", 3), buy("fisherman", "key"), visit "chest"),
  fails(visit "fisherman", get("fish", 4), visit "chest"), lasts(120, "lose")
)

request(
  "Dans un cimetière, tue les 4 squelettes. Ensuite seulement, un démon apparaît : il faut 7 coups pour le vaincre et "
    .. "gagner.",
  { hard = true, language = "fr", things = "skeleton demon", place = "graveyard" },
  wins(count("skeleton", 4), slay("skeleton", 3), count("demon", 0), slay "skeleton", slay("demon", 1, 7))
)

request(
  "Sammle 3 Goldmünzen und kauf damit beim Händler einen Zaubertrank. Bring den Trank der kranken Königin, dann hast "
    .. "du gewonnen. Wer in die Lava tritt, verliert.",
  { hard = true, language = "de", things = "coin merchant queen lava" },
  wins(visit "queen", get("coin", 3), buy("merchant", "potion"), visit "queen"),
  fails(visit "queen", get("coin", 2), buy("merchant", "potion"), visit "queen"),
  fails(visit "queen", get("coin", 3), visit "queen"), kills "lava"
)

request(
  "Pegue 2 galões de gasolina, entre no carro e dirija até a linha de chegada em menos de 60 segundos. Sem a gasolina "
    .. "não dá para vencer.",
  { hard = true, language = "pt", things = "fuel car finish" },
  wins(get("fuel", 2), drive "car", visit "finish"), fails(get "fuel", drive "car", visit "finish"), lasts(60, "lose")
)

request(
  "Raccogli 5 pomodori e portali al cuoco entro 45 secondi. Due cinghiali ti inseguono e se ti toccano hai perso.",
  { hard = true, language = "it", things = "tomato cook boar" },
  wins(count("boar", 2), visit "cook", get("tomato", 5), visit "cook"),
  fails(visit "cook", get("tomato", 4), visit "cook"), lasts(45, "lose"), chases "boar", kills "boar"
)

request(
  "第一关在沙漠里，打败两条蛇以后才能进传送门。第二关捡到三颗宝石就赢。",
  { hard = true, language = "zh", things = "snake portal diamond", place = "desert" },
  wins(slay("snake", 2), visit "portal", next_level, get("diamond", 3)),
  fails(slay "snake", visit "portal", get("diamond", 3))
)

request(
  "村で猫を3匹つかまえてから、お坊さんに話しかけるとクリア。制限時間は60秒。爆弾に触れたらゲームオーバー。",
  { hard = true, language = "ja", things = "cat monk bomb", place = "village" },
  wins(visit "monk", get("cat", 3), visit "monk"), fails(visit "monk", get("cat", 2), visit "monk"),
  lasts(60, "lose"), kills "bomb"
)
