-- Opens the codes of a file at random. Arguments: the file, a seed.

local codes, before, after = {}, nil, nil

function init(args)
  before, after = visit_parts()
  for code in io.lines(args[1]) do
    codes[#codes + 1] = code
  end
  math.randomseed(tonumber(args[2]))
end

function request()
  return before .. codes[math.random(#codes)] .. after
end

function response(status, _, body)
  if status ~= 302 then
    reject(status, body)
  end
end
