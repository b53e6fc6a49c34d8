-- Each scenario starts from a fresh world: set things up, press keys, expect.

scenario("walking over a coin collects it", function()
  press "w 1"
  expect(game.coins, 1)
end)

scenario("the monster catches whoever stands still", function()
  wait(40)
  expect(outcome(), "lose")
end)
