contract Vault {
    function take() public {
        msg.sender.call("");
    }
}
