//! A chat line: who said it, which bot it is for, and whether it is a code or an answer rather than a request.

use std::sync::Arc;

use echo_tools::{Audience, Caller, Channel, ChatLine, Episode, Proof, Reach, Role, words};

use super::{
    Companion, Team,
    attention::{Room, Route, without_address},
    intent::Intent,
    orders::Order,
    questions::Owner,
    request::Request,
};

impl Companion {
    pub(super) async fn hear(self: &Arc<Self>, team: &Team, id: u64, line: ChatLine, audience: Audience) {
        let bots = team.names();
        // Teammates coordinate inside the process, so they cannot talk each other into a loop.
        if bots.contains(&line.sender) {
            return;
        }
        let bare = without_address(&line.text, &bots);
        let request = self.request(self.presence.caller(&line), &line.text, bare, line.pointing.clone());
        let (route, is_first_to_hear) = match line.whisper {
            true => (Route::To(vec![self.name().into()]), true),
            false => self.common().attention.route_once(self.name(), &line, || team.route(self, &line, &request)),
        };
        if !line.whisper && self.common().names.void_overheard(&line.text) {
            self.presence.people().iter().for_each(|player| self.issue_code(player));
            return self.presence.tell(&request.caller, words!("code-overheard"));
        }
        let is_for_me = matches!(&route, Route::To(bots) if bots.iter().any(|bot| bot == self.name()));
        if is_for_me {
            self.readers.mark_addressed(id);
        }
        let is_owner = request.caller.role == Role::Owner;
        match &request.intent {
            Intent::Claim(code) if is_for_me => return self.take_claim(&line, &request.caller, code).await,
            Intent::NameCode(code) if line.whisper => return self.take_name_code(team, &line, &request.caller, code),
            Intent::Answer(allow) if is_for_me && is_owner => {
                if self.presence.take_answer(&Owner::Player(line.sender.clone()), *allow) {
                    return;
                }
            }
            Intent::Answer(_) if route == Route::Unclear(self.name().into()) => {
                return self
                    .presence
                    .tell(&request.caller.on(Channel::Whisper), words!("which-of-us", name = self.name()));
            }
            _ => {}
        }
        if is_first_to_hear {
            self.note_line(&line, &request.caller, audience);
        }
        let is_a_cue = self.standing.on_chat(&request.caller, &request.bare);
        if (is_a_cue && request.intent == Intent::Talk) || (!is_for_me && self.answer_cry(&request, false)) {
            return;
        }
        // "stop" needs no name: it must work in a hurry, and on every bot that is busy.
        let is_unnamed_stop = request.intent == Intent::Order(Order::Stop) && !request.names_a_bot();
        if is_for_me || (is_unnamed_stop && request.caller.role > Role::Guest && self.is_busy()) {
            if line.proof != Proof::Guess && self.presence.awaits_code(&line.sender) {
                self.ask_for_code(&request.caller);
            }
            drop(self.take(request).await);
        }
    }

    fn note_line(&self, line: &ChatLine, caller: &Caller, audience: Audience) {
        // Every bot of the team can recall a public line, so it has the role that its speaker has with them all.
        let lowest = caller.roles.values().copied().min().filter(|_| audience.reach == Reach::Everyone);
        let episode = self.episode(format!("{}: {}", line.sender, line.text), audience, 0.3);
        self.journal.note(Episode { role: lowest.or(Some(caller.role)), ..episode });
    }

    async fn take_claim(&self, line: &ChatLine, caller: &Caller, code: &str) {
        match self.common().grants.claim(line, code).await {
            Ok(()) => {
                // The claim's code came from the terminal too.
                self.common().names.confirm(&line.sender);
                self.presence.tell(caller, words!("claimed"));
            }
            Err(refusal) => self.presence.tell(caller, refusal),
        }
    }

    /// Shows the player's code in the terminal and on the dashboard, if their name needs one.
    pub(super) fn issue_code(&self, player: &str) {
        if self.presence.awaits_code(player)
            && let Some(code) = self.common().names.issue(player, self.name())
        {
            self.presence.reply(&Caller::console(), &code.instruction());
        }
    }

    fn ask_for_code(&self, caller: &Caller) {
        self.issue_code(caller.name());
        self.presence.tell(&caller.clone().on(Channel::Whisper), words!("whisper-the-code"));
    }

    fn take_name_code(&self, team: &Team, line: &ChatLine, caller: &Caller, code: &str) {
        if line.proof == Proof::Guess || !self.common().names.try_code(&line.sender, code) {
            self.issue_code(&line.sender);
            return self.presence.tell(caller, words!("not-your-code"));
        }
        self.presence.tell(&self.presence.caller(line), words!("name-confirmed"));
        team.companions.iter().for_each(|companion| companion.presence.say_unsaid());
    }
}

impl Team {
    /// The bots that are in the game to hear a public line, and which of them it is for.
    fn route(&self, hearer: &Companion, line: &ChatLine, request: &Request) -> (Vec<String>, Route) {
        let online = self.companions.iter().filter(|companion| companion.presence.bot.is_online());
        let online: Vec<String> = online.map(|companion| companion.name().into()).collect();
        let is_owned = |bot: &&String| request.caller.roles.get(&bot.to_lowercase()) == Some(&Role::Owner);
        let owned: Vec<String> = online.iter().filter(is_owned).cloned().collect();

        if matches!(request.intent, Intent::Answer(_)) && !request.names_a_bot() {
            let asking = self.common.questions.open().into_iter().map(|question| question.bot);
            match &asking.filter(|bot| owned.contains(bot)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return (online, Route::To(vec![only.clone()])),
                [first, ..] => return (online, Route::Unclear(first.clone())),
            }
        }
        let room =
            Room { sender: &line.sender, players: &hearer.presence.players(), bots: &self.names(), owned: &owned };
        (online, Route::To(self.common.attention.addressees(&line.text, &room)))
    }
}
