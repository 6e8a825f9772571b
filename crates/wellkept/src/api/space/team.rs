//! A team's memory, in the `.wellkept` folder of its repository.

use super::Space;
use crate::{
    domain::Result,
    features::{
        Context,
        team::{self, Shared, Team, TeamFolder, TrustRequest},
    },
};

impl Space {
    /// Writes a rule, a fact or a procedure into the checkout's `.wellkept` folder, to be committed.
    /// The memory stays the person's own too. From an agent it is a proposal, which awaits review.
    ///
    /// # Errors
    ///
    /// `forbidden` for the profile, and `invalid` for what is not in use in this project.
    pub fn share(&self, id: &str) -> Result<Shared> {
        team::share(&self.0, id)
    }

    /// Removes a shared memory's file. The person's own memory stays.
    pub fn unshare(&self, id: &str) -> Result<Shared> {
        team::unshare(&self.0, id)
    }

    /// The team's memory in this checkout, with what waits for the person to accept it.
    pub fn team(&self) -> Result<Team> {
        team::team(&self.0)
    }

    /// Accepts the `.wellkept` folder as it now stands. From then on a new fact there is in use at
    /// once, and a new or changed rule only after another call.
    ///
    /// # Errors
    ///
    /// `forbidden` for an agent, and `not_found` if the checkout has no team memory.
    pub fn trust(&self, request: &TrustRequest) -> Result<()> {
        team::trust(&self.0, request)
    }

    /// Takes the team's memory from a client whose checkout this process cannot see. A handle that is
    /// [`Self::in_checkout`] then reads it.
    pub fn load_team(&self, folder: &TeamFolder) -> Result<()> {
        team::load(&self.0, folder)
    }

    /// The same handle, also reading the team's memory that was loaded for `checkout`.
    #[must_use]
    pub fn in_checkout(&self, checkout: &str) -> Self {
        Self(Context { team_checkout: Some(checkout.to_owned()), ..self.0.clone() })
    }
}
