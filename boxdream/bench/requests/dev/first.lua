-- Short requests to tune on. A model wrote them and their checks. steps.lua has what the checks are written in.

request("Gather eight shells on a beach.", { place = "beach" }, wins(get("shell", 8)))

request(
  "Slay the two trolls, then open the tomb. It stays shut while they live.",
  { things = "troll tomb" },
  wins(count("troll", 2), slay("troll", 2), visit "tomb"), fails(slay "troll", visit "tomb")
)

request(
  "Don't let the three robots touch you for 15 seconds.",
  { things = "robot" },
  lasts(15, "win"), count("robot", 3), kills "robot"
)

request(
  "A button opens the vault door. Inside is a crown; take it.",
  { things = "button door crown" },
  wins(stays_shut "door", visit "button", opens "door", get "crown"), fails(get "crown")
)

request(
  "捡到四块水晶，小心地雷，踩到地雷就输。",
  { language = "zh", things = "crystal mine" },
  wins(get("crystal", 4)), kills "mine"
)

request(
  "Walk the lost dog back to its kennel. It comes with you once you have petted it.",
  { things = "dog kennel" },
  wins(waits "dog", visit "dog", lead("dog", "kennel")), fails(visit "kennel")
)

request("Chop down 3 trees. Each takes 4 hits.", { things = "tree" }, wins(slay("tree", 3, 4)))

request(
  "The giant has a ruby, which falls out when he is beaten. Get the ruby in under a minute.",
  { hard = true, things = "giant ruby" },
  wins(count("ruby", 0), slay "giant", get "ruby"), lasts(60, "lose")
)

request("在雪地里找到帐篷。", { language = "zh", things = "tent", place = "snow" }, wins(visit "tent"))

request("Light all four braziers.", { things = "brazier" }, wins(count("brazier", 4), get("brazier", 4)))

request("Collect three coins to win.", { things = "coin" }, wins(get("coin", 3)))

request(
  "There are ten gems scattered about, and any six of them are enough to win.",
  { things = "gem" },
  wins(count("gem", 10), get("gem", 6))
)

local function is_a_maze() expect(#things "wall" > 40) end

request("A maze with a flag at the end. Reach the flag.", { things = "flag" }, wins(is_a_maze, visit "flag"))

request(
  "Find the key, unlock the door and get the treasure chest in the room behind it.",
  { hard = true, things = "key door chest" },
  wins(stays_shut "door", get "key", opens "door", visit "chest"), fails(visit "chest")
)

request(
  "Defeat four zombies that shamble towards you.",
  { things = "zombie" },
  wins(count("zombie", 4), slay("zombie", 4)), chases "zombie"
)

request(
  "Survive for 20 seconds while a ghost hunts you. One touch and you lose.",
  { hard = true, things = "ghost" },
  lasts(20, "win"), chases "ghost", kills "ghost"
)

request(
  "Grab five apples before the 30 second timer runs out.",
  { things = "apple" },
  wins(get("apple", 5)), lasts(30, "lose")
)

request(
  "Cross a field of lava pools to the tower. Stepping in lava kills you.",
  { things = "lava tower" },
  wins(visit "tower"), kills "lava"
)

request("A boss fight: one dragon with 12 hit points. Kill it to win.", { things = "dragon" }, function()
  expect(exactly(1, "dragon")[1].hp, 12)
end, wins(slay "dragon"))

request(
  "The blacksmith needs 4 pieces of iron. Gather them and talk to him.",
  { things = "smith iron" },
  wins(visit "smith", get("iron", 4), visit "smith"), fails(visit "smith", get("iron", 3), visit "smith")
)

request("Catch three chickens that run away from you.", { things = "chicken" }, wins(get("chicken", 3)), flees "chicken")

request(
  "A guard carries a key and drops it when he dies. Picking up the key wins.",
  { things = "guard key" },
  wins(count("key", 0), slay "guard", get "key")
)

request(
  "Pull the lever to open the gate, then walk to the exit.",
  { things = "lever gate" },
  wins(stays_shut "gate", visit "lever", opens "gate", visit "exit"), fails(visit "exit")
)

request(
  "snowy forest, 2 wolves chasing me, i have to get to the cabin",
  { things = "wolf cabin", place = "snow" },
  wins(count("wolf", 2), visit "cabin"), chases "wolf"
)

request(
  "Pick the 4 red mushrooms. The 3 blue ones are poisonous, and eating one loses the game.",
  { things = "mushroom" },
  wins(count("red", 4), get("red", 4)), all_of(count("blue poison poisonous", 3), get "blue poison poisonous", lost)
)

request("Smash all five barrels.", { things = "barrel" }, wins(count("barrel", 5), slay("barrel", 5)))

request("Open all three chests.", { things = "chest" }, wins(count("chest", 3), get("chest", 3)))

request(
  "Rescue the princess: when you talk to her she follows you, and you win when she reaches the castle.",
  { things = "princess castle" },
  wins(waits "princess", visit "princess", lead("princess", "castle")), fails(visit "castle")
)

request(
  "Two bandits are marching on the well. Kill both before either gets there, or you lose.",
  { things = "bandit well" },
  wins(count("bandit", 2), slay("bandit", 2)),
  function()
    away(60)
    lost()
  end
)

request(
  "I have 3 health. Each spike trap takes one. Get past them to the trophy.",
  { hard = true, things = "spikes trophy" },
  wins(health(3), harms("spikes", 1), visit "trophy")
)

request("Fight three skeletons. There are two potions that each heal you by 3.", { things = "skeleton potion" }, function()
  player.hp = 1
  expect(hp_change(meet, exactly(2, "potion")[1]), 3)
end, wins(count("skeleton", 3), slay("skeleton", 3)))

request("Stars are worth 10 points each. Reach 50 points.", { things = "star" }, wins(get("star", 5)))

request("A new slime appears every 5 seconds. Last for half a minute.", { things = "slime" }, function()
  away(1)
  local before = #things "slime"
  away(10)
  expect(#things "slime", before + 2)
end, lasts(30, "win"))

request(
  "Ring the three bells in the order red, green, blue. Any other order does not win.",
  { things = "bell" },
  wins(visit "red", visit "green", visit "blue"), fails(visit "green", visit "red", visit "blue")
)

request("收集五个金币就赢。", { language = "zh", things = "coin" }, wins(get("coin", 5)))

request(
  "打败三个士兵，然后拿到旗子。士兵没死光之前拿旗子不算。",
  { language = "zh", things = "soldier flag" },
  wins(count("soldier", 3), slay("soldier", 3), visit "flag"), fails(slay("soldier", 2), visit "flag")
)

request("在40秒内走出迷宫，找到出口。", { language = "zh" }, wins(is_a_maze, visit "exit door flag"), lasts(40, "lose"))

request(
  "有一只怪物追我，被它碰到就输。我要捡到两把钥匙才能赢。",
  { hard = true, language = "zh", things = "monster key" },
  wins(get("key", 2)), chases "monster", kills "monster"
)

request(
  "给老奶奶送三个苹果。",
  { language = "zh", things = "granny apple" },
  wins(visit "granny", get("apple", 3), visit "granny"), fails(visit "granny", get("apple", 2), visit "granny")
)

request(
  "Recoge cuatro flores y luego vuelve a la casa.",
  { language = "es", things = "flower house" },
  wins(get("flower", 4), visit "house"), fails(get("flower", 3), visit "house")
)

request("[keep] Give me 20 hit points.", health(20))

request("[starter] 再加一个怪物。", { language = "zh" }, count("monster", 2))

request("[starter] I should lose if I take longer than 25 seconds.", lasts(25, "lose"))

request("[orchard] Add a farmer who gives me a plum when I speak to her.", { things = "farmer" }, function()
  use(one "farmer")
  expect(player:count_of "plum", 1)
end)

request("[orchard] Allow 90 seconds.", lasts(90, "lose"))

request("[village] Paint the elder blue.", function() expect(find("elder").color, "blue") end)

request("[keep] Make the guards twice as fast.", count("guard", 2), function()
  expect(find("guard").speed, 4)
  expect(find("ogre").speed, 1.6)
end)

request("[keep] The ogre should take ten blows to kill.", slay("ogre", 1, 10), slay("guard", 1, 3))

request("[keep] Add a time limit of two minutes.", lasts(120, "lose"))

request("[keep] When the ogre dies it should drop three coins.", function()
  local before = #all "coin" + game.coins
  kill(find "ogre")
  expect(#all "coin" + game.coins, before + 3)
end)

request("[keep] 把守卫都去掉。", { language = "zh" }, function()
  expect(#all "guard", 0)
  expect(#all "ogre", 1)
end)

request("[starter] Put two more coins in.", wins(count("coin", 5), get("coin", 5)))

request("[starter] make the monster red and bigger", function()
  expect(find("monster").color, "red")
  expect(find("monster").size[3] > 1.9)
end)

request("[starter] 让我跑得更快一点。", { language = "zh" }, function()
  expect(player.speed > 4)
  expect(find("monster").speed, 1)
end)

request("[starter] Add a friendly wizard who says Good luck when I talk to him.", { things = "wizard" }, function()
  use(exactly(1, "wizard")[1])
  expect(said "Good luck")
  playing()
end)

request("[race] Make it a one-lap race.", function() expect((hud():find "LAP 1 of 1")) end)

request("[village] The sword is too dear. Make it cost 2 gold.", function()
  player.gold = 2
  beside(find "smith")
  press "2"
  expect(player:has "sword")
end)

request("[orchard] You should need all six plums, not four.", wins(count("plum", 6), get("plum", 6)))

request("[orchard] Get rid of the time limit.", wins(function() away(70) end, get("plum", 4)))

request("[orchard] 加三个陷阱，踩到就输。", { language = "zh", things = "spikes" }, count("spikes", 3), kills "spikes")

request("[orchard] Eating a plum should heal me by one.", function()
  player.hp = 2
  expect(hp_change(touch, find "plum"), 1)
end)
