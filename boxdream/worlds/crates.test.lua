scenario("a door shuts when you step off its plate", function()
  local plate, door = find { kind = "plate", room = 1 }, find { kind = "door", room = 1 }
  player.x, player.y = plate.x, plate.y
  wait(0.1)
  expect(door.state, "open")
  press "s 0.6"
  expect(door.state, "shut")
end)

scenario("a crate stops at a wall", function()
  press "w 1; e; w 1; e; wait 1"
  expect(game.pushes, 1)
  expect(said "will not budge")
end)
