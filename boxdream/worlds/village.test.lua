local function visit(name)
  player.x, player.y, player.yaw = find(name).x, find(name).y - 1.5, 0
end

scenario("three apples buy the sword", function()
  for i = 1, 3 do player:take(find "apple") end
  visit "trader"
  press "1"
  expect(player.gold, 6)
  visit "smith"
  press "2"
  expect(player:has "sword")
  expect(player.gold, 0)
end)

scenario("bare hands do not hurt the troll", function()
  visit "troll"
  press "f"
  expect(find("troll").hp, 6)
  expect(said "does not even notice")
end)
