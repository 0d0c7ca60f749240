//! What the screen asks the observer for.

use std::path::PathBuf;

use super::pages;
use super::state::UiState;
use super::view::{FrameInput, View};
use crate::app::insight::cost_by_model::CostByModelRequest;
use crate::app::insight::replay::ReplayRequest;
use crate::app::insight::request::AnyRequest;
use crate::app::insight::why::WhyRequest;
use crate::app::observer::ViewRequest;

/// Corrects the selection for a new snapshot, and returns what the panes and the open page now need.
pub(super) fn update(ui: &mut UiState, frame: FrameInput) -> ViewRequest {
    ui.correct_selection(&frame.snapshot.live);
    ui.finish_seek(frame);
    let view = View { frame, ui };
    let mut requests = Vec::new();
    if let Some(session) = view.session() {
        requests.push(AnyRequest::new(CostByModelRequest { session: session.id.clone() }));
        requests.push(AnyRequest::new(WhyRequest::of_whole(&session.id)));
        if ui.anchor.is_some() || ui.narrowed.is_some() {
            requests.push(AnyRequest::new(ReplayRequest { scope: ui.scope(session), anchor: ui.anchor.clone() }));
        }
    }
    // The page covers the panes. Its request comes last, so that it replaces a pane's request of the same type.
    requests.extend(pages::request(view));
    requests.extend(ui.reading().and_then(|reading| reading.seek.clone()).map(AnyRequest::new));
    ViewRequest {
        session: ui.session.clone(),
        folder: view.session().and_then(|session| session.cwd.as_ref()).map(PathBuf::from),
        requests,
    }
}
