-- Starts `ucwm lsp` for the files of a rule folder. One server serves every folder.
local client

local function attach(event)
  local folder = vim.fn.fnamemodify(event.file, ":p:h")
  if vim.fn.finddir("rules_cozo", vim.fn.escape(folder, " ,") .. ";") == "" then
    return
  end
  local config = { name = "ucwm", cmd = vim.g.ucwm_command or { "ucwm", "lsp" } }
  if vim.lsp.start then
    vim.lsp.start(config, { bufnr = event.buf, reuse_client = function(other) return other.name == "ucwm" end })
    return
  end
  -- Neovim 0.7 leaves all this to its user.
  if not client or vim.lsp.client_is_stopped(client) then
    client = vim.lsp.start_client(config)
  end
  if client then
    vim.lsp.buf_attach_client(event.buf, client)
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.bo[event.buf].tagfunc = "v:lua.vim.lsp.tagfunc"
  end
end

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, { pattern = "*.cozo", command = "setfiletype cozo" })
vim.api.nvim_create_autocmd("FileType", { pattern = { "cozo", "markdown", "toml" }, callback = attach })
