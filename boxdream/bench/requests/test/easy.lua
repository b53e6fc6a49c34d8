-- Games of one or two conditions. A model wrote these requests and their checks. Never tune on them.

request("pick up 6 carrots on a farm", { things = "carrot", place = "farm" }, wins(get("carrot", 6)))

request(
  "I'd like something for my five-year-old, where she walks around a garden and picks 5 strawberries.",
  { things = "strawberry", place = "garden" },
  wins(get("strawberry", 5))
)

request("kill 5 goblins in a dungeon", { things = "goblin", place = "dungeon" }, wins(slay("goblin", 5)))

request("Find the lighthouse on the island.", { things = "lighthouse", place = "island" }, wins(visit "lighthouse"))

request(
  "Stay alive for 25 seconds in a graveyard with vampires chasing you.",
  { things = "vampire", place = "graveyard" },
  lasts(25, "win"), chases "vampire", harms "vampire"
)

request(
  "Get to the windmill in under 20 seconds.",
  { things = "windmill" },
  wins(visit "windmill"), lasts(20, "lose")
)

request("Boss battle against a T-rex that takes 8 hits to bring down.", { things = "rex" }, wins(slay("rex", 1, 8)))

request(
  "Make it across the desert to the tent. Touching a cactus is game over.",
  { things = "tent cactus", place = "desert" },
  wins(visit "tent"), kills "cactus"
)

request(
  "There's a locked treasure chest on the beach and the key is lying around somewhere. Open the chest to win.",
  { things = "chest key", place = "beach" },
  wins(get "key", visit "chest"), fails(visit "chest")
)

request(
  "A lost lamb follows you once you find it. Lead it to the barn.",
  { things = "lamb barn" },
  wins(visit "lamb", lead("lamb", "barn")), fails(visit "barn")
)

request(
  "The witch wants 3 toadstools for her brew. Bring them to her.",
  { things = "witch toadstool" },
  wins(visit "witch", get("toadstool", 3), visit "witch"), fails(visit "witch", get("toadstool", 2), visit "witch")
)

request(
  "Pick up coins until you can afford the merchant's shield, which costs 5. Buying it wins the game.",
  { things = "coin merchant" },
  wins(get("coin", 5), buy("merchant", "shield")), fails(get("coin", 4), buy("merchant", "shield"))
)

request("hop in the taxi and drive it to the hotel", { things = "taxi hotel" }, wins(drive "taxi", visit "hotel"))

request(
  "Two levels. In the first you just find the portal, in the second you grab the crown.",
  { things = "portal crown" },
  wins(visit "portal", next_level, get "crown"), fails(get "crown")
)

request(
  "First read the scroll, then go to the altar. The other way round does nothing.",
  { things = "scroll altar" },
  wins(visit "scroll", visit "altar"), fails(visit "altar", visit "scroll")
)

request("space station, fix 3 broken computers", { things = "computer", place = "station" }, wins(get("computer", 3)))

request("Smash 4 clay pots.", { things = "pot" }, wins(get("pot", 4)))

request(
  "Can you make a game where I catch 4 bunnies? They should run off when I get close.",
  { things = "bunny" },
  wins(get("bunny", 4)), flees "bunny"
)

request(
  "Twelve doughnuts are lying around a city street, eating any 8 of them wins",
  { things = "doughnut", place = "street" },
  wins(count("doughnut", 12), get("doughnut", 8))
)

request(
  "An abominable snowman lives up in the snow and it hurts when he gets you. Beat him.",
  { things = "yeti", place = "snow" },
  wins(slay "yeti"), harms "yeti"
)

request("Say hello to all three villagers.", { things = "villager" }, wins(count("villager", 3), get("villager", 3)))

request(
  "Defeat the pirate captain and pick up the map he drops.",
  { things = "pirate map" },
  wins(count("map", 0), slay "pirate", get "map")
)

request(
  "A switch opens the iron gate. I win when I get to the fountain on the other side.",
  { things = "switch gate fountain" },
  wins(stays_shut "gate", visit "switch", opens "gate", visit "fountain"), fails(visit "fountain")
)

request(
  "Sneak over to the statue in the town square. If a cop touches you, you lose.",
  { things = "statue cop", place = "street" },
  wins(visit "statue"), kills "cop"
)

request(
  "Put out 5 fires before 45 seconds are up!",
  { things = "fire" },
  wins(get("fire", 5)), lasts(45, "lose")
)

request(
  "grab the pizza, take it to the customer",
  { things = "pizza customer" },
  wins(visit "customer", get "pizza", visit "customer"), fails(visit "customer", visit "customer")
)

request(
  "You're on the moon. Gather 4 moon rocks and return to your rocket.",
  { things = "rock rocket", place = "moon" },
  wins(get("rock", 4), visit "rocket"), fails(get("rock", 3), visit "rocket")
)

request(
  "Recoge 6 plátanos en la selva.",
  { language = "es", things = "banana", place = "forest" },
  wins(get("banana", 6))
)

request(
  "quiero un juego donde tenga que matar a tres arañas gigantes en una cueva",
  { language = "es", things = "spider", place = "cave" },
  wins(slay("spider", 3))
)

request(
  "Llega a la iglesia antes de que pasen 30 segundos.",
  { language = "es", things = "church" },
  wins(visit "church"), lasts(30, "lose")
)

request(
  "Ramasse 5 fromages sans te faire toucher par le chat, sinon c'est perdu.",
  { language = "fr", things = "cheese cat" },
  wins(get("cheese", 5)), kills "cat"
)

request(
  "Le boulanger a perdu ses trois baguettes. Retrouve-les et rapporte-les-lui.",
  { language = "fr", things = "baker baguette" },
  wins(visit "baker", get("baguette", 3), visit "baker"), fails(visit "baker", get("baguette", 2), visit "baker")
)

request(
  "Finde den Schlüssel und öffne damit das Burgtor. Sobald es offen ist, hat man gewonnen.",
  { language = "de", things = "key gate" },
  wins(get "key", visit "gate"), fails(visit "gate")
)

request(
  "Steig in den Traktor und fahr damit zur Scheune.",
  { language = "de", things = "tractor barn" },
  wins(drive "tractor", visit "barn")
)

request(
  "Sobreviva por 40 segundos enquanto dois dinossauros te perseguem.",
  { language = "pt", things = "dinosaur" },
  lasts(40, "win"), count("dinosaur", 2), chases "dinosaur", harms "dinosaur"
)

request(
  "Leve o cavalo até o estábulo. Ele segue você depois que você fala com ele.",
  { language = "pt", things = "horse stable" },
  wins(waits "horse", visit "horse", lead("horse", "stable")), fails(visit "stable")
)

request(
  "Sconfiggi il mago cattivo: servono 6 colpi.",
  { language = "it", things = "wizard" },
  wins(slay("wizard", 1, 6))
)

request("在竹林里捡八个饺子。", { language = "zh", things = "dumpling", place = "forest" }, wins(get("dumpling", 8)))

request(
  "先敲钟，再去宝塔，顺序反了不算赢。",
  { language = "zh", things = "bell pagoda" },
  wins(visit "bell", visit "pagoda"), fails(visit "pagoda", visit "bell")
)

request(
  "Собери четыре тыквы на ферме.",
  { language = "ru", things = "pumpkin", place = "farm" },
  wins(get("pumpkin", 4))
)
