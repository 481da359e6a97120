-- Makes links in batches. Arguments: the API key, the destination format, the batch size.

local new_link, size, head

local function new_batch()
  local links = {}
  for i = 1, size do
    links[i] = new_link()
  end
  return '{"links":[' .. table.concat(links, ",") .. "]}"
end

function init(args)
  new_link, size = new_links(args[2]), tonumber(args[3])
  head = post_head("/api/v1/links/batch", args[1], new_batch())
end

function request()
  return head .. new_batch()
end

function response(status, _, body)
  local _, created = body:gsub('"status":201', "")
  if status ~= 200 or created ~= size then
    reject(status, body)
  end
end
