scenario("nobody moves before the start", function()
  local y = player.y
  press "w 2.5"
  expect(player.y, y)
  press "w 1.5"
  expect(player.y > y)
end)

scenario("the rivals finish without you", function()
  wait(90)
  expect(outcome(), "lose")
end)
