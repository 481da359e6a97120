-- Opens the codes of a file at random, each from a site never seen before.
-- Arguments: the file, a seed.

local codes, before, middle, after, sent = {}, nil, nil, nil, 0

function init(args)
  before, after = visit_parts()
  middle, after = after:match("^(.-)news(.*)$")
  middle = middle .. "s" .. args[2] .. "-"
  for code in io.lines(args[1]) do
    codes[#codes + 1] = code
  end
end

function request()
  sent = sent + 1
  return before .. codes[math.random(#codes)] .. middle .. sent .. after
end
