-- LÖVE, with sprite batches, and one collider for the ground. Arguments: tiles, crates, frames.
local SIDE = 10 -- pixels to a metre

function love.load(arguments)
    local tiles, crates, frames = tonumber(arguments[1]), tonumber(arguments[2]), tonumber(arguments[3])
    local width, stacks, graphics, physics = tiles / 10, crates / 4, love.graphics, love.physics
    local pixels = love.image.newImageData(SIDE, SIDE)
    pixels:mapPixel(function() return 1, 1, 1, 1 end)
    local square = graphics.newImage(pixels)
    local ground, boxes = graphics.newSpriteBatch(square, tiles, "static"), graphics.newSpriteBatch(square, crates, "stream")
    for index = 0, tiles - 1 do
        ground:add(math.floor(index / 10) * SIDE, index % 10 * SIDE)
    end

    physics.setMeter(SIDE)
    local world, bodies = physics.newWorld(0, 25 * SIDE, false), {}
    physics.newFixture(physics.newBody(world, width * SIDE / 2, 5 * SIDE), physics.newRectangleShape(width * SIDE, 10 * SIDE))
    for index = 0, crates - 1 do
        local x, y = (math.floor(index / 4) + 0.5) * width / stacks, -(index % 4 + 0.5)
        bodies[index + 1] = physics.newBody(world, x * SIDE, y * SIDE, "dynamic")
        physics.newFixture(bodies[index + 1], physics.newRectangleShape(SIDE, SIDE), 2):setFriction(0.7)
    end

    local canvas, times = graphics.newCanvas(320, 180), {}
    for frame = 1, frames do
        local start = love.timer.getTime()
        world:update(1 / 120)
        world:update(1 / 120)
        boxes:clear()
        for _, body in ipairs(bodies) do
            boxes:add(body:getX(), body:getY(), body:getAngle(), 1, 1, SIDE / 2, SIDE / 2)
        end
        graphics.setCanvas(canvas)
        graphics.clear()
        graphics.draw(ground, 160 - width * SIDE / 2, 90)
        graphics.draw(boxes, 160 - width * SIDE / 2, 90)
        graphics.setCanvas()
        canvas:newImageData(1, 1, 0, 0, 1, 1) -- reading a pixel waits for the picture
        times[frame] = love.timer.getTime() - start
        if frame == 1 then
            print("drawn")
            io.stdout:flush()
        end
    end
    table.sort(times)
    print(1000 * times[math.ceil(frames / 2)])
    love.event.quit()
end
