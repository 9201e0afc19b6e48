-- Edits a rule as a user would, and prints what Neovim then has, as JSON.
local seen = {}

local function wait_for(holds)
  assert(vim.wait(120000, holds, 50), "waited in vain")
end

local function ask(method, line, column)
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = line, character = column } }
  return select(2, next(vim.lsp.buf_request_sync(0, method, params, 120000))).result
end

local function edit()
  vim.cmd("edit my\\ rules/rules_cozo/gates/cancels.cozo")
  seen.colours = {}
  for _, word in ipairs({ "?", "match", "cancel", "~3", "@weekday", "not", "negated", "0.9" }) do
    seen.colours[word] = vim.fn.synIDattr(vim.fn.synID(1, vim.fn.getline(1):find(word, 1, true), 1), "name")
  end
  vim.cmd("s/negated/negatd/")
  wait_for(function() return #vim.diagnostic.get(0) > 0 end)
  local problem = vim.diagnostic.get(0)[1]
  seen.marked = vim.fn.getline(1):sub(problem.col + 1, problem.end_col)
  vim.cmd("s/negatd/negated/")
  wait_for(function() return #vim.diagnostic.get(0) == 0 end)
  seen.hover = ask("textDocument/hover", 0, 28).contents.value
  vim.cmd("write")
  vim.cmd("edit " .. vim.fn.fnameescape(vim.uri_to_fname(ask("textDocument/definition", 0, 0)[1].uri)))
  wait_for(function() return #vim.diagnostic.get(0) > 0 end)
  seen.failing = vim.fn.getline(vim.diagnostic.get(0)[1].lnum + 1)
end

seen.error = select(2, pcall(edit))
io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")
