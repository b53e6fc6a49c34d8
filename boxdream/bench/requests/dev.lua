-- The requests to tune on. A model wrote them and their checks.

request("Gather eight shells on a beach.", function() only_all(some("shell", 8), meet, 8) end)

request("Slay the two trolls, then open the tomb. It stays shut while they live.", function()
  local trolls, tomb = exactly(2, "troll"), one "tomb"
  meet(tomb)
  each(trolls, kill)
  playing()
  meet(tomb)
  won()
end)

request("Don't let the three robots touch you for 15 seconds.", function() ends_at(15, "win") end, function()
  touch(exactly(3, "robot")[1])
  lost()
end)

request("A button opens the vault door. Inside is a crown; take it.", function()
  local door = one "door vault"
  meet(door)
  expect(not is_open(door))
  meet(one "button")
  expect(is_open(door))
  playing()
  meet(one "crown")
  won()
end)

request(
  "捡到四块水晶，小心地雷，踩到地雷就输。",
  function() only_all(some("crystal", 4), meet, 4) end,
  function()
    touch(one "mine")
    lost()
  end
)

request("Walk the lost dog back to its kennel. It comes with you once you have petted it.", function()
  local dog, kennel = one "dog", one "kennel"
  meet(kennel)
  use(dog)
  playing()
  expect(approach(dog) > 0.3)
  dog.x, dog.y = kennel.x, kennel.y
  touch(kennel)
  won()
end)

request(
  "Chop down 3 trees. Each takes 4 hits.",
  function() expect(kill(one "tree"), 4) end,
  function() only_all(some("tree", 3), kill, 3) end
)

request("The giant has a ruby, which falls out when he is beaten. Get the ruby in under a minute.", function()
  exactly(0, "ruby")
  kill(one "giant")
  if not outcome() then meet(one "ruby") end
  won()
end, function() ends_at(60, "lose") end)

request("在雪地里找到帐篷。", function()
  meet(one "tent")
  won()
end)

request("Light all four braziers.", function() only_all(exactly(4, "brazier"), use) end)

request("[keep] Give me 20 hit points.", function() expect(player.hp, 20) end)

request("[starter] 再加一个怪物。", function() expect(#all "monster", 2) end)

request("[starter] I should lose if I take longer than 25 seconds.", function() ends_at(25, "lose") end)

request("[orchard] Add a farmer who gives me a plum when I speak to her.", function()
  use(one "farmer")
  expect(player:count_of "plum", 1)
end)

request("[orchard] Allow 90 seconds.", function() ends_at(90, "lose") end)

request("[village] Paint the elder blue.", function() expect(find("elder").color, "blue") end)

request("Collect three coins to win.", function() only_all(some("coin", 3), meet, 3) end)

request(
  "There are ten gems scattered about, and any six of them are enough to win.",
  function() only_all(exactly(10, "gem"), meet, 6) end
)

request("A maze with a flag at the end. Reach the flag.", function()
  expect(#things "wall" > 40)
  playing()
  meet(one "flag")
  won()
end)

request("Find the key, unlock the door and get the treasure chest in the room behind it.", function()
  local door = one "door"
  meet(door)
  expect(not is_open(door))
  meet(one "key")
  meet(door)
  expect(is_open(door))
  playing()
  meet(one "chest treasure")
  won()
end)

request("Defeat four zombies that shamble towards you.", function()
  local zombies = exactly(4, "zombie")
  expect(approach(zombies[1]) > 0.3)
  only_all(zombies, kill)
end)

request(
  "Survive for 20 seconds while a ghost hunts you. One touch and you lose.",
  function() ends_at(20, "win") end,
  function()
    touch(one "ghost")
    lost()
  end
)

request(
  "Grab five apples before the 30 second timer runs out.",
  function() only_all(some("apple", 5), meet, 5) end,
  function() ends_at(30, "lose") end
)

request("Cross a field of lava pools to the tower. Stepping in lava kills you.", function()
  touch(some("lava", 2)[1])
  lost()
end, function()
  meet(one "tower")
  won()
end)

request("A boss fight: one dragon with 12 hit points. Kill it to win.", function()
  local dragon = exactly(1, "dragon")[1]
  expect(dragon.hp, 12)
  playing()
  kill(dragon)
  won()
end)

request("The blacksmith needs 4 pieces of iron. Gather them and talk to him.", function()
  local smith, iron = one "smith", some("iron", 4)
  each(iron, meet, 1, 3)
  meet(smith)
  meet(iron[4])
  playing()
  meet(smith)
  won()
end)

request("Catch three chickens that run away from you.", function()
  local chickens = some("chicken", 3)
  expect(approach(chickens[1]) < -0.3)
  only_all(chickens, meet, 3)
end)

request("A guard carries a key and drops it when he dies. Picking up the key wins.", function()
  local guard = one "guard"
  exactly(0, "key")
  kill(guard)
  if not outcome() then meet(one "key") end
  won()
end)

request("Pull the lever to open the gate, then walk to the exit.", function()
  local gate = one "gate door"
  meet(gate)
  expect(not is_open(gate))
  meet(one "lever")
  expect(is_open(gate))
  playing()
  meet(one "exit")
  won()
end)

request("snowy forest, 2 wolves chasing me, i have to get to the cabin", function()
  expect(approach(exactly(2, "wolf wolves")[1]) > 0.3)
  playing()
  meet(one "cabin")
  won()
end)

request(
  "Pick the 4 red mushrooms. The 3 blue ones are poisonous, and eating one loses the game.",
  function() only_all(exactly(4, "red"), meet) end,
  function()
    meet(exactly(3, "blue poison")[1])
    lost()
  end
)

request("Smash all five barrels.", function() only_all(exactly(5, "barrel"), kill) end)

request("Open all three chests.", function() only_all(exactly(3, "chest"), use) end)

request(
  "Rescue the princess: when you talk to her she follows you, and you win when she reaches the castle.",
  function()
    local princess, castle = one "princess", one "castle"
    meet(castle)
    use(princess)
    playing()
    expect(approach(princess) > 0.3)
    princess.x, princess.y = castle.x, castle.y
    touch(castle)
    won()
  end
)

request(
  "Two bandits are marching on the well. Kill both before either gets there, or you lose.",
  function() only_all(exactly(2, "bandit"), kill) end,
  function()
    away(60)
    lost()
  end
)

request("I have 3 health. Each spike trap takes one. Get past them to the trophy.", function()
  expect(player.hp, 3)
  expect(hp_change(touch, one "spike trap"), -1)
  meet(one "trophy")
  won()
end)

request("Fight three skeletons. There are two potions that each heal you by 3.", function()
  player.hp = 1
  expect(hp_change(meet, exactly(2, "potion")[1]), 3)
end, function() only_all(exactly(3, "skeleton"), kill) end)

request("Stars are worth 10 points each. Reach 50 points.", function() only_all(some("star", 5), meet, 5) end)

request("A new slime appears every 5 seconds. Last for half a minute.", function()
  away(1)
  local before = #things "slime"
  away(10)
  expect(#things "slime", before + 2)
  ends_at(30, "win")
end)

request(
  "Ring the three bells in the order red, green, blue. Any other order does not win.",
  function() only_all({ one "red", one "green", one "blue" }, meet) end,
  function()
    each({ one "green", one "red", one "blue" }, meet)
    expect(outcome() ~= "win")
  end
)

request("收集五个金币就赢。", function() only_all(some("coin gold", 5), meet, 5) end)

request("打败三个士兵，然后拿到旗子。士兵没死光之前拿旗子不算。", function()
  local soldiers, flag = exactly(3, "soldier"), one "flag"
  each(soldiers, kill, 1, 2)
  meet(flag)
  kill(soldiers[3])
  playing()
  meet(flag)
  won()
end)

request("在40秒内走出迷宫，找到出口。", function()
  expect(#things "wall" > 40)
  meet(one "exit door flag")
  won()
end, function() ends_at(40, "lose") end)

request(
  "有一只怪物追我，被它碰到就输。我要捡到两把钥匙才能赢。",
  function() only_all(some("key", 2), meet, 2) end,
  function()
    expect(approach(one "monster") > 0.3)
    touch(one "monster")
    lost()
  end
)

request("给老奶奶送三个苹果。", function()
  local granny, apples = one "grand granny old woman lady person", some("apple", 3)
  each(apples, meet, 1, 2)
  meet(granny)
  meet(apples[3])
  playing()
  meet(granny)
  won()
end)

request("Recoge cuatro flores y luego vuelve a la casa.", function()
  local house, flowers = one "house home casa", some("flower flor", 4)
  each(flowers, meet, 1, 3)
  meet(house)
  meet(flowers[4])
  playing()
  meet(house)
  won()
end)

request("[keep] Make the guards twice as fast.", function()
  expect(find("guard").speed, 4)
  expect(find("ogre").speed, 1.6)
  expect(#all "guard", 2)
end)

request("[keep] The ogre should take ten blows to kill.", function()
  expect(kill(find "ogre"), 10)
  expect(kill(find "guard"), 3)
end)

request("[keep] Add a time limit of two minutes.", function() ends_at(120, "lose") end)

request("[keep] When the ogre dies it should drop three coins.", function()
  local before = #all "coin" + game.coins
  kill(find "ogre")
  expect(#all "coin" + game.coins, before + 3)
end)

request("[keep] 把守卫都去掉。", function()
  expect(#all "guard", 0)
  expect(#all "ogre", 1)
end)

request("[starter] Put two more coins in.", function() only_all(exactly(5, "coin"), touch) end)

request("[starter] make the monster red and bigger", function()
  expect(find("monster").color, "red")
  expect(find("monster").size[3] > 1.9)
end)

request("[starter] 让我跑得更快一点。", function()
  expect(player.speed > 4)
  expect(find("monster").speed, 1)
end)

request("[starter] Add a friendly wizard who says Good luck when I talk to him.", function()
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

request("[orchard] You should need all six plums, not four.", function() only_all(exactly(6, "plum"), touch) end)

request("[orchard] Get rid of the time limit.", function()
  away(70)
  only_all(all "plum", touch, 4)
end)

request("[orchard] 加三个陷阱，踩到就输。", function()
  touch(exactly(3, "trap")[1])
  lost()
end)

request("[orchard] Eating a plum should heal me by one.", function()
  player.hp = 2
  expect(hp_change(touch, find "plum"), 1)
end)
