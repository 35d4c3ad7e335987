-- Works in pay.py as a person would, and prints what Neovim showed, as JSON.
local seen = {}

local function wait_for(what, look)
  local found
  assert(vim.wait(60000, function()
    found = look()
    return found and true or false
  end, 20), "never saw " .. what)
  return found
end

local function choose_action(verb)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action) return vim.startswith(action.title, verb) end,
  })
end

vim.cmd.edit("pay.py")
local code = vim.api.nvim_get_current_buf()
local function hints() return vim.lsp.inlay_hint.get({ bufnr = code }) end

local hint = wait_for("a hint", function() return hints()[1] end).inlay_hint
seen.hint = { hint.label, hint.position.line, hint.position.character }

vim.api.nvim_win_set_cursor(0, { 2, 8 })
vim.lsp.buf.hover()
local popup = wait_for("a hover", function() return vim.b[code].lsp_floating_preview end)
local rows = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup), 0, -1, true)
seen.hover = table.concat(rows, "\n")
vim.api.nvim_win_close(popup, true)

vim.api.nvim_buf_set_lines(code, 0, 0, true, { "# Payments" })
vim.cmd("3s/retries=3/retries=9/")
local stale = wait_for("a diagnostic", function() return vim.diagnostic.get(code)[1] end)
seen.diagnostic = { stale.lnum, stale.col, stale.end_col }
choose_action("Confirm")
wait_for("the diagnostic go", function() return #vim.diagnostic.get(code) == 0 end)

vim.api.nvim_win_set_cursor(0, { 5, 0 })
choose_action("Record")
wait_for("a draft", function() return vim.api.nvim_get_current_buf() ~= code end)
vim.api.nvim_buf_set_lines(0, 0, 1, true, { "The gateway sets the fee" })
vim.cmd("$delete | silent write")
vim.api.nvim_set_current_buf(code)
wait_for("the new reason's hint", function() return #hints() == 2 end)

seen.is_unsaved = vim.bo[code].modified
io.stdout:write(vim.json.encode(seen))
