package backup

import "context"

// Restore loads the rest of a backup into a store, and calls report after each page. It goes on where an earlier
// restore of the same backup stopped, and returns how many pages that one had loaded. After an error, no server starts on the store.
func Restore(ctx context.Context, r *Reader, target Target, report func(Progress)) (resumed int, err error) {
	resumed, err = target.Begin(ctx, r.Header)
	if err != nil {
		return 0, err
	}
	err = r.each(ctx, report, func(number int, page *Page) error {
		if number < resumed {
			return nil
		}
		return target.Load(ctx, number, page)
	})
	if err != nil {
		return resumed, err
	}
	return resumed, target.Finish(ctx, r.Header)
}
