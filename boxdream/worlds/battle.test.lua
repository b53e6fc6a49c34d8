scenario("the far front is fought with nobody watching", function()
  player.x, player.y = -200, -200
  wait(14)
  local fallen = all { state = "dead" }
  expect(#fallen > 0)
  expect(not player:sees(fallen[1]) or player:distance(fallen[1]) > 200)
end)

scenario("arrows spare friends", function()
  local friend = find "blue"
  player.x, player.y, player.yaw = friend.x, friend.y - 2, 0
  press "g; wait 0.5"
  expect(friend.hp, 3)
  expect(find "arrow", nil)
end)
