#!/bin/sh
# In a throwaway folder: a retry is caught with no record typed, and then a reason is shared.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat
export GIT_AUTHOR_NAME=Developer GIT_AUTHOR_EMAIL=developer@example.com
export GIT_COMMITTER_NAME=Developer GIT_COMMITTER_EMAIL=developer@example.com
unset AGENTGIT_AGENT AGENTGIT_SESSION CLAUDE_CODE_SESSION_ID CODEX_SESSION_ID GEMINI_SESSION_ID
unset COPILOT_AGENT_SESSION_ID OPENCODE_SESSION_ID
unset COPILOT_AGENT_SESSION_ID OPENCODE_SESSION_ID GEMINI_CLI CURSOR_AGENT

step() { printf '\n== %s\n' "$1"; }
as_agent() { AGENTGIT_AGENT=claude AGENTGIT_SESSION=s1 "$@"; }

step "A project has no records. Its history has a price cache that was tried and reverted"
git init -q --bare -b main shop.git
git init -q -b main first
cd first
git remote add origin ../shop.git
cat >pay.py <<'PYTHON'
def charge(gateway, order):
    return gateway.charge(order.card, order.total)
PYTHON
git add pay.py
git commit -qm "Charge orders"
cat >prices.py <<'PYTHON'
def price_of(item, catalogue):
    cached = PRICE_CACHE.get(item.sku)
    if cached is None:
        cached = catalogue.look_up(item.sku, currency=item.currency)
        PRICE_CACHE[item.sku] = cached
    return cached.amount
PYTHON
git add prices.py
git commit -qm "Cache prices"
git revert --no-commit HEAD
git commit -qm 'Revert "Cache prices"' \
	-m "Prices stayed cached through a sale, and customers were overcharged."
git push -qu origin main
git log --oneline

step "A developer sets agentgit up"
git agent init

step "An agent has the same idea, in another file and with other names"
cat >checkout.py <<'PYTHON'
def unit_price(product, catalogue):
    hit = PRICE_CACHE.get(product.sku)
    if hit is None:
        hit = catalogue.look_up(product.sku, currency=product.currency)
        PRICE_CACHE[product.sku] = hit
    return hit.amount
PYTHON
git add checkout.py
git agent check --staged --dead-ends
git rm -qf checkout.py

step "On a branch, the agent gives up one approach, takes another, says why, and pushes as usual"
git switch -qc retry
cat >pay.py <<'PYTHON'
def charge(gateway, order):
    job = RETRY_QUEUE.put(gateway.charge, order.card, order.total)
    job.wait(timeout=30)
    return job.result
PYTHON
as_agent git agent journal dead_end "Queueing charges double-bills" --at pay.py \
	--approach "a retry queue" --failure-mode "a worker restart replays the charge" \
	--detail "The queue delivers at least once, and had no idempotency key to offer."
cat >pay.py <<'PYTHON'
def charge(gateway, order):
    for attempt in range(5):
        try:
            return gateway.charge(order.card, order.total, key=order.id)
        except GatewayBusy:
            time.sleep(2**attempt)
PYTHON
as_agent git agent journal decision "Retry in place, keyed by order" --at pay.py:2-6 \
	--chosen "exponential backoff" --rationale "the key makes a repeat harmless" --reversible \
	--detail "The gateway sheds load for up to 20 seconds at noon; five tries cover that."
as_agent git commit -qam "Retry a busy gateway"
git push -q origin retry

step "The host squashes the branch and deletes it. No hook runs there"
git clone -q ../shop.git ../host
git -C ../host merge -q --squash origin/retry >/dev/null
git -C ../host commit -qm "Retry payments"
git -C ../host push -q origin main :retry

step "A colleague clones, and asks"
git clone -q ../shop.git ../second
cd ../second
git agent init >/dev/null
git agent blame pay.py

step "They change the backoff, and hear which reason that touches"
sed 's/2\*\*attempt/1/' pay.py >edited && mv edited pay.py
git agent check
