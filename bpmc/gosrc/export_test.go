package gosrc

// ForgetProfiles makes the next check of a parallel test search its peers again.
func (p *Program) ForgetProfiles() { clear(p.profiles.byTest) }
