package store

import (
	"context"
	"database/sql/driver"
)

// maxReusedArgs keeps out the statements whose text grows with a list, so that few are ever kept.
const maxReusedArgs = 32

// A reusingConnector makes SQLite connections that keep their compiled statements, as pgx does for
// PostgreSQL. Compiling River's takes longer than running them, and it cannot be given an [sql.Stmt].
type reusingConnector struct{ driver.Connector }

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c reusingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &reusingConn{opened.(sqliteConn), map[string]sqliteStmt{}}, nil
}

// A reusingConn needs no lock: database/sql makes one call on a connection at a time.
type reusingConn struct {
	sqliteConn
	idle map[string]sqliteStmt
}

// borrow returns a statement that is nobody else's until it is given back.
func (c *reusingConn) borrow(ctx context.Context, query string, args int) (_ sqliteStmt, giveBack func(), err error) {
	stmt, ok := c.idle[query]
	if !ok {
		prepared, err := c.PrepareContext(ctx, query)
		if err != nil {
			return nil, nil, err
		}
		stmt = prepared.(sqliteStmt)
	}
	delete(c.idle, query)
	return stmt, func() {
		// What has no arguments is a migration or a pragma, which may take effect as it is compiled.
		if args == 0 || args > maxReusedArgs || c.idle[query] != nil {
			_ = stmt.Close() // It only repeats the error of its last run.
			return
		}
		c.idle[query] = stmt
	}, nil
}

func (c *reusingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	stmt, giveBack, err := c.borrow(ctx, query, len(args))
	if err != nil {
		return nil, err
	}
	defer giveBack()
	return stmt.ExecContext(ctx, args)
}

func (c *reusingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	stmt, giveBack, err := c.borrow(ctx, query, len(args))
	if err != nil {
		return nil, err
	}
	rows, err := stmt.QueryContext(ctx, args)
	if err != nil {
		giveBack()
		return nil, err
	}
	return borrowedRows{rows, giveBack}, nil
}

func (c *reusingConn) Close() error {
	for _, stmt := range c.idle {
		_ = stmt.Close() // It only repeats the error of its last run.
	}
	return c.sqliteConn.Close()
}

type borrowedRows struct {
	driver.Rows
	giveBack func()
}

func (r borrowedRows) Close() error {
	defer r.giveBack()
	return r.Rows.Close()
}
