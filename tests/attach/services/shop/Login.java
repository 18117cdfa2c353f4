package shop;

import java.nio.charset.StandardCharsets;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/** A plug-in for ZooKeeper's server. A client's password names a fault. */
public class Login extends DigestAuthenticationProvider {
    @Override
    public String getScheme() {
        return "shop";
    }

    @Override
    public KeeperException.Code handleAuthentication(ServerCnxn connection, byte[] password) {
        Faults.serve(new String(password, StandardCharsets.UTF_8));
        return KeeperException.Code.OK;
    }
}
