-- Edits, each of the world in brackets. A model wrote these requests and their checks. Never tune on them.

request("[keep] The guards are too easy, they should take 5 hits each.", slay("guard", 2, 5), slay("ogre", 1, 5))

request("[keep] Put a healing potion somewhere that gives back 4 hp.", { things = "potion" }, function()
  player.hp = 3
  expect(hp_change(meet, one "potion"), 4)
end)

request(
  "[keep] The door shouldn't open until the ogre is dead, even if I have the key.",
  all_of(get "key", stays_shut "door", slay "ogre", opens "door"), all_of(slay "ogre", stays_shut "door")
)

request("[keep] Convierte al ogro en un dragón.", { language = "es", things = "dragon" }, function()
  local dragon = exactly(1, "dragon")[1]
  expect(dragon.look ~= "monster" and #all "ogre" == (dragon.kind == "ogre" and 1 or 0))
  expect(kill(dragon))
end, count("guard", 2))

request(
  "[starter] give me 3 hp, and have the monster take one per hit instead of killing me outright",
  all_of(health(3), harms("monster", 1), playing),
  function()
    for _ = 1, 6 do
      suffer(find "monster")
      away(1.5)
    end
    lost()
  end
)

request(
  "[starter] After all the coins are collected I should have to reach a flag to win.",
  { things = "flag" },
  wins(get("coin", 3), visit "flag"), fails(get("coin", 2), visit "flag")
)

request(
  "[starter] Ajoute une limite de temps de 40 secondes.",
  { language = "fr" },
  lasts(40, "lose"), wins(get("coin", 3))
)

request("[starter] I want to be able to kill the monster. Two hits.", slay("monster", 1, 2), wins(get("coin", 3)))

request("[starter] get rid of the trees", wins(count("tree", 0), count("monster", 1), get("coin", 3)))

request("[orchard] Add two more geese.", wins(count("goose", 3), get("plum", 4)))

request("[orchard] Die Gans soll mich verfolgen.", { language = "de" }, chases "goose", harms "goose")

request(
  "[orchard] Add a golden pear that wins the game straight away.",
  { things = "pear" },
  wins(get "pear"), wins(get("plum", 4))
)

request("[orchard] Quero só 30 segundos em vez de 60.", { language = "pt" }, lasts(30, "lose"), wins(get("plum", 4)))

request("[village] Apples should sell for 3 gold each.", function()
  get("apple", 2)()
  beside(find "trader")
  press "1"
  expect(player.gold, 6)
end)

request("[village] Add a dog that follows me around.", { things = "dog" }, chases "dog", function()
  expect(hp_change(suffer, one "dog"), 0)
  playing()
end)

request("[village] 巨魔太弱了，把它的生命值改成12。", { language = "zh" }, function()
  expect(find("troll").hp, 12)
end, health(6))

request("[race] my car is too slow, raise its top speed to 20", function()
  wait(3.5)
  expect(player.speed, 20)
  for _, car in ipairs(all "car") do expect(car.player or car.speed < 13) end
end)

request("[farm] 600 gold for the deed takes forever. Make it 200.", function()
  for gold = 199, 200 do
    playing()
    game.gold = gold
    if not asked() then
      beside(find "mara")
      press "e"
    end
    press "4"
  end
  won()
end)

request("[holdout] Start me off with 5 bombs.", function()
  wait(0.1)
  expect(game.bombs, 5)
  expect(game.rounds, 20)
end)

request("[crates] You lose if you use more than 40 pushes.", function()
  game.pushes = 39
  for i = 1, 2 do
    playing()
    beside(all("crate")[i])
    press "e; wait 1"
  end
  expect(game.pushes, 41)
  lost()
end)
